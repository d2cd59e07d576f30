// Which events a call becomes. What it gives stands where it begins, and what it takes where it ends.
#pragma once

#include "store/formats/recording/collectives.hpp"
#include "store/formats/recording/companion.hpp"
#include "store/formats/recording/hindsight.hpp"
#include "store/formats/recording/vocabulary.hpp"

namespace clew::recording {

/// One of a companion's threads.
struct Guest {
  size_t index;
  std::optional<Pid> pid;
  int64_t next_time = INT64_MIN;
};

/// A thread as a process of the trace.
struct Lane {
  const Rank& rank;
  std::optional<Pid> pid;  ///< A thread gets one with its first event.
  int64_t time_offset;
  std::span<const Afterthought> afterthoughts;  ///< Of its rank.
  std::optional<Guest> guest;
  int64_t events = 0;
};

/// A call, or one half of a call that both sends and receives.
struct Operation {
  wire::Signature call;  ///< Of a receive that has ended: what arrived.
  wire::Turn turn = 0;
  wire::Turn overlapped_until = 0;  ///< The last turn that another thread took during its posting, or 0.
  int64_t began = 0;
  int64_t capacity = absent;
  int64_t events_before_probe = absent;  ///< Of its process, if a probe there found its message.
  bool probed = false;
  bool gave = false;       ///< Its beginning made an event.
  bool announced = false;  ///< Its events have a `req`.
  std::vector<wire::Share> shares = {};
};

/// What differs between the beginning and the end of an operation.
struct Moment {
  int64_t time;  ///< On the rank's clock.
  int64_t duration = absent;
  bool truncated = false;
  int64_t posted_ns = absent;
  int64_t posted_events = absent;
};

class EventWriter {
 public:
  /// Either pointer may be null. The rehearsal is the sink, if there is one.
  EventWriter(Job& job, EventSink& sink, Roster& roster, Companion* companion, Rehearsal* rehearsal);

  void begin(Lane& lane, Operation& operation, const Moment& moment);
  void finish(Lane& lane, const Operation& operation, const Moment& moment);
  /// It failed or was cancelled, and is not finished.
  void withdraw(Lane& lane, const Operation& operation, const Moment& moment);
  /// A user event with that op, for `record --requests`.
  void mark(Lane& lane, const Operation& operation, std::string_view op, Side side, wire::SiteId site,
            const Moment& moment);
  /// `attributes` stands at their count.
  void add_user_event(Lane& lane, wire::SiteId site, int64_t time, std::string_view name, Content attributes);

  /// Adds what the companion has of the thread before that time.
  void catch_up(Lane& lane, int64_t time) {
    if (lane.guest && lane.guest->next_time < time) add_guest_calls(lane, time);
  }

  void name_tag(const NamedTag& named);
  /// The job's memory of a collective is dropped once all members have left it.
  void forget_collectives() { forgets_ = true; }

  Pid pid_of(Lane& lane);
  Vocabulary& vocabulary() { return vocabulary_; }

  /// A wildcard stays `wire::none`.
  static Channel channel_of(const Rank& rank, const wire::Signature& call);

 private:
  void add_guest_calls(Lane& lane, int64_t time);
  void add(Lane& lane, Kind kind, SiteTexts texts, TextId name, const Moment& moment);
  void add_call(Lane& lane, Kind kind, const Operation& operation, const wire::Signature& call, const Moment& moment);
  void set(Field field, int64_t value) {
    if (value != absent) sink_.set(attributes_[static_cast<size_t>(field)], value);
  }
  void describe(const Lane& lane, const Operation& operation, const wire::Signature& call, Side side);
  void add_message(Lane& lane, Kind kind, const Operation& operation, const Moment& moment);
  /// Returns whether it added any event.
  bool add_collective(Lane& lane, Side side, const Operation& operation, const Moment& moment);
  bool add_pairs(Lane& lane, Side side, const Operation& operation, const Moment& moment);
  void leave_collective(const Lane& lane, const wire::Signature& call);
  void note_access(wire::Role role);

  Job& job_;
  EventSink& sink_;
  Roster& roster_;
  Companion* companion_;
  Rehearsal* rehearsal_;
  Vocabulary vocabulary_;
  Collectives collectives_;
  std::array<AttributeId, field_names.size()> attributes_;
  std::unordered_map<int32_t, TextId> tag_names_;
  bool forgets_ = false;
  std::array<bool, 2> noted_access_{};
};

}  // namespace clew::recording
