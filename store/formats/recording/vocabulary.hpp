// What a call's signature says, as attributes. Events and open calls take theirs from here.
#pragma once

#include "store/formats/recording/job.hpp"
#include "store/formats/recording/roster.hpp"

namespace clew::recording {

// clang-format off
enum class Field : uint8_t {
  Tag, Peer, Bytes, Comm, Buf, Req, Time, Duration, AnySource, AnyTag, Probed, Capacity, Datatype, Root, Reduction,
  Collective, PostedNs, PostedEvents, CompletedEvents, Truncated, Cancelled, Uncertain, Window, File, Offset,
  Failed, ProbedEvents,
};
inline constexpr auto field_names = std::to_array<std::string_view>({
  "tag", "peer", "bytes", "comm", "buf", "req", "time", "duration", "any_source", "any_tag", "probed", "capacity",
  "datatype", "root", "reduction", "collective", "posted_ns", "posted_events", "completed_events", "truncated",
  "cancelled", "uncertain", "window", "file", "offset", "failed", "probed_events",
});
// clang-format on
static_assert(field_names.size() == static_cast<size_t>(Field::ProbedEvents) + 1);

/// Which of a call's two buffers stands for it, where only one can.
inline Side main_side(const wire::Signature& call) {
  const bool takes_only = wire::is_collective(call.role) && call.given.bytes <= 0 && call.taken.bytes > 0;
  return wire::asks_for_message(call.role) || takes_only ? Side::Targets : Side::Sources;
}

struct SiteTexts {
  TextId op;
  TextId site;
};

/// Gives the trace's own numbers to communicators, datatypes and sites, as each is first used, and names them in its
/// notes. A signature must have been checked against its rank.
class Vocabulary {
 public:
  Vocabulary(const Job& job, EventSink& sink, Roster& roster) : job_(job), sink_(sink), roster_(roster) {}

  SiteTexts texts(const Rank& rank, wire::SiteId site);
  /// Its op and its site.
  std::pair<std::string, std::string> words(const Rank& rank, wire::SiteId site);

  /// Calls `set(field, value)` for what the call gives, or for what it takes. A value may be absent.
  template <class Set>
  void describe(const Rank& rank, const wire::Signature& call, Side side, Set set) {
    const Membership* const member = rank.memberships.find(call.comm);
    const bool gives = side == Side::Sources;
    const int64_t peer = member != nullptr && call.peer >= 0 ? member->peers[call.peer] : absent;
    if (member != nullptr) set(Field::Comm, comm_number(member->comm));
    set(Field::Bytes, (gives ? call.given : call.taken).bytes);
    set(Field::Buf, (gives ? call.given : call.taken).buffer);
    set(Field::Datatype, datatype_number(rank, gives ? call.given_type : call.taken_type));
    if (call.reduction != 0) set(Field::Reduction, reduction_number(call.reduction));
    if (wire::is_collective(call.role)) {
      set(Field::Collective, call.tag);
      set(Field::Root, call.peer == wire::own_root ? rank.number() : peer);
      if (peer != rank.number()) set(Field::Peer, peer);
      return;
    }
    set(Field::Peer, peer);
    if (call.role == wire::Role::Window || call.role == wire::Role::File) {
      set(call.role == wire::Role::Window ? Field::Window : Field::File, call.tag);
      set(Field::Offset, call.taken.bytes);
    } else if (call.role != wire::Role::Abort) {
      set(Field::Tag, call.tag);
    }
    if ((call.flags & wire::flag::any_source) != 0) set(Field::AnySource, 1);
    if ((call.flags & wire::flag::any_tag) != 0) set(Field::AnyTag, 1);
  }

  // A meeting is a collective call that makes a communicator, or is on a window or a file.

  /// Counts the call, if it is one.
  void begin_meeting(const Rank& rank, const wire::Signature& call);
  /// Of the rank's latest call: how many the rank had begun on its communicator before. Absent if it is no meeting.
  int64_t meeting_number(const Rank& rank, const wire::Signature& call);
  void note_laggards();

 private:
  /// The rank's count on the call's communicator. Null if the call is no meeting.
  int64_t* meetings_begun(const Rank& rank, const wire::Signature& call);
  int64_t comm_number(CommId comm);
  int64_t datatype_number(const Rank& rank, wire::TypeId type);
  int64_t reduction_number(uint16_t reduction);
  std::map<int64_t, std::string>& names_of(Field field);

  const Job& job_;
  EventSink& sink_;
  Roster& roster_;
  std::vector<std::optional<SiteTexts>> texts_;  ///< By `Job::sites()`.
  std::vector<int64_t> comm_numbers_;            ///< By CommId.
  int64_t comm_count_ = 1;
  std::map<CommId, std::map<int64_t, int64_t>> meetings_;  ///< By communicator and rank.
  std::vector<int64_t> datatype_numbers_;
  std::array<bool, wire::reduction_names.size() + 1> named_reductions_{};
};

}  // namespace clew::recording
