// Where a reader of any format puts its events: TraceBuilder for a whole trace, GrowingTrace for one that still grows.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "store/trace/numbering.hpp"
#include "store/trace/trace.hpp"

namespace clew {

/// A hyperedge whose members name it.
using MessageId = Id<struct MessageTag, EventNumber>;

struct EventHeader {
  Pid pid;
  Kind kind;
  TextId name{};
  TextId op{};
  TextId site{};
};

/// Messages that agree in all of this are received in the order in which they were sent.
struct Channel {
  Pid sender;
  Pid receiver;
  int64_t comm;
  int64_t tag;
  TextId tag_text{};

  friend bool operator==(const Channel&, const Channel&) = default;
};

struct ChannelHash {
  size_t operator()(const Channel& channel) const {
    const uint64_t ends = hash_on(hash_on(0, channel.sender.value), channel.receiver.value);
    return hash_on(hash_on(hash_on(ends, channel.comm), channel.tag), channel.tag_text.value);
  }
};

/// Takes events one at a time, each process's in program order.
class EventSink {
 public:
  EventSink();
  EventSink(EventSink&&) = default;  // NOLINT(performance-noexcept-move-constructor): moving a deque allocates.
  virtual ~EventSink() = default;

  TextId text(std::string_view text);
  /// The attribute of that name, which must not be one of `derived_attributes`. Throws LimitError past
  /// `max_user_attributes`.
  AttributeId attribute(std::string_view name);
  virtual MessageId new_message() = 0;

  /// Gives a process its rank, which is otherwise its pid, and keeps it even if it has no event.
  void declare_process(Pid pid, int64_t rank);

  /// Adds an event to the end of its process. Throws LimitError past `max_events` or `max_processes`.
  virtual void add(const EventHeader& header) = 0;

  // These three speak of the event added last. A send or a receive takes at most one of `join` and `enqueue`.

  void set(AttributeId attribute, int64_t value) { attributes_[attribute.value].set(last_row_, value); }
  virtual void join(MessageId message) = 0;
  /// Queues it among the sends, or the receives, of a channel. A lower `turn` goes first, and equal turns go in
  /// program order: a receive that was posted early and completed late has the turn of its posting.
  virtual void enqueue(const Channel& channel, uint32_t turn) = 0;
  void enqueue(const Channel& channel) { enqueue(channel, 0); }

  /// Counts something that the source held and the trace will not. A count of 0 does nothing.
  void omit(const std::string& reason, uint64_t count = 1);
  /// Likewise, where the trace is then not the whole run.
  void lose(const std::string& reason, uint64_t count = 1);
  /// Likewise, where the trace then lacks order that the run had. `what` reads on from "it lacks".
  void omit_edges(const std::string& what, uint64_t count = 1);
  void mark_incomplete() { complete_ = false; }
  Notes& notes() { return *notes_; }
  /// Adds it to the notes, unless it is there.
  void remark(const std::string& text);
  /// Says that the processes' clocks may differ. A whole trace then shifts `time` until no receive stands before its
  /// send.
  void align_times() { aligns_times_ = true; }

  // Promises about what is still to come. They let a growing trace decide sooner, and mean nothing to a whole one.

  /// The message will have `count` members on that side, and no more.
  virtual void promise_members(MessageId, Side, uint32_t /*count*/) {}
  /// The message has all its members, and will not be named again.
  virtual void close(MessageId) {}
  virtual void promise_processes(uint64_t /*count*/) {}

 protected:
  /// Processes and shapes are numbered in order of arrival. A shape is a class whose linkage is not known yet.
  ProcessIndex process(Pid pid);
  ClassId shape(const EventHeader& header);
  std::vector<Process>& processes() { return processes_; }
  const std::vector<Process>& processes() const { return processes_; }
  const std::vector<EventClass>& shapes() const { return shapes_.keys(); }
  std::vector<ProcessIndex> processes_by_pid() const;

  /// Attributes have a row an event; `set` writes to the row begun last.
  void begin_row(uint32_t row) { last_row_ = row; }
  uint32_t last_row() const { return last_row_; }
  std::vector<GrowingColumn>& attribute_columns() { return attributes_; }
  const std::vector<GrowingColumn>& attribute_columns() const { return attributes_; }

  /// The column whose value i is that of row `rows[i]`.
  static Column gather(const GrowingColumn& column, const Buffer<uint32_t>& rows);

  /// Adds the texts, the attributes' names, the omissions and the notes.
  void describe(TraceData& data) const;
  /// Describes `data`, which has all else. Throws InputError for a causal cycle, or for a `W` with several receivers.
  Trace assemble(TraceData data) const;

 private:
  struct PidHash {
    uint64_t operator()(Pid pid) const { return hash_on(0, pid.value); }
  };

  struct ShapeHash {
    uint64_t operator()(const EventClass& type) const {
      return hash_on(hash_on(0, uint64_t{type.name.value} << 32 | type.op.value),
                     uint64_t{type.site.value} << 8 | static_cast<uint64_t>(type.kind));
    }
  };

  uint32_t last_row_ = 0;
  bool complete_ = true;
  bool aligns_times_ = false;
  std::shared_ptr<Notes> notes_;
  std::map<std::string, uint64_t> omissions_;
  std::deque<std::string> texts_;  ///< A deque, because `text_ids_` points into it.
  std::unordered_map<std::string_view, TextId> text_ids_;
  std::vector<Process> processes_;
  Numbering<Pid, ProcessIndex, PidHash> process_indexes_;
  Numbering<EventClass, ClassId, ShapeHash> shapes_;
  std::map<std::string, AttributeId, std::less<>> attribute_ids_;
  std::vector<GrowingColumn> attributes_;
};

}  // namespace clew
