#pragma once

#include "store/base/column.hpp"
#include "store/trace/doubts.hpp"
#include "store/trace/event.hpp"

namespace clew {

/// How many sources or targets the hyperedge of an event has that is in no group. Absent for a user event.
CLEW_INLINE int64_t size_outside_groups(const EventClass& type, Side side) {
  if (type.kind == Kind::User) return absent;
  return type.linkage == Linkage::Pair || side_of(type.kind) == side ? 1 : 0;
}

/// Reads a trace that lies in the memory of the processor which calls it. It owns nothing.
struct TraceView {
  /// `process_hints` has an entry for every 2^hint_shift events.
  static constexpr unsigned hint_shift = 10;

  EventNumber event_count = 0;
  uint32_t process_count = 0;
  uint32_t group_count = 0;
  bool running = false;  ///< More events may come.
  ColumnView class_ids;
  ColumnView peers;
  const EventNumber* links = nullptr;
  const EventClass* classes = nullptr;
  const Process* processes = nullptr;
  const ProcessIndex* process_hints = nullptr;
  const uint64_t* boundaries = nullptr;    ///< A bit for each process's first event, and one for `event_count`.
  const ColumnView* attributes = nullptr;  ///< And after the last, one that every event lacks.
  HypergraphView groups;
  const Doubts* event_doubts = nullptr;  ///< Only in the snapshot of a growing trace.
  /// By RowKey. In one rank's share of a trace these count all members, while `groups` hold its own alone.
  const uint32_t* group_sizes = nullptr;

  CLEW_INLINE ClassId class_id(EventId event) const { return {static_cast<uint32_t>(class_ids[event.value])}; }
  CLEW_INLINE const EventClass& class_of(EventId event) const { return classes[class_id(event).value]; }
  CLEW_INLINE Kind kind(EventId event) const { return class_of(event).kind; }
  CLEW_INLINE EventId partner(EventId paired) const { return {links[paired.value]}; }
  CLEW_INLINE GroupId group(EventId member) const { return {static_cast<uint32_t>(links[member.value])}; }
  CLEW_INLINE int64_t recorded(EventId event, AttributeId id) const { return attributes[id.value][event.value]; }

  /// The next event on the same process, or `no_event()`.
  CLEW_INLINE EventId successor(EventId event) const {
    return has_bit(boundaries, event.value + 1) ? no_event() : EventId{event.value + 1};
  }

  CLEW_INLINE Doubts doubts(EventId event) const {
    return event_doubts != nullptr ? event_doubts[event.value] : Doubts{};
  }

  /// The pid at the other end if there is exactly one, the recorded peer if there is none, and otherwise absent.
  CLEW_INLINE int64_t peer(EventId event) const { return peers[event.value]; }

  CLEW_HD ProcessIndex process_index(EventId event) const {
    const ProcessIndex* const hint = process_hints + (event.value >> hint_shift);
    return process_between(hint[0], hint[1], event);
  }

  /// The last of these processes that begins at or before `event`.
  CLEW_INLINE ProcessIndex process_between(ProcessIndex first, ProcessIndex last, EventId event) const {
    uint32_t low = first.value;
    uint32_t high = last.value;
    while (low < high) {
      const uint32_t middle = (low + high + 1) / 2;
      if (processes[middle].first.value <= event.value) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return {low};
  }

  CLEW_HD const Process& process_of(EventId event) const { return processes[process_index(event).value]; }

  /// The number after that of the last event on the process of `event`.
  CLEW_HD EventNumber process_end(EventId event) const {
    const Process& process = process_of(event);
    return process.first.value + process.event_count;
  }

  /// How many events of the trace stand before it on its process.
  CLEW_HD uint32_t predecessor_count(EventId event) const {
    return static_cast<uint32_t>(event.value - process_of(event).first.value);
  }

  CLEW_HD Place place(EventId event) const {
    const Process& process = process_of(event);
    return {process.pid, process.first_index + (event.value - process.first.value)};
  }

  /// A pid that the trace does not hold is taken as a rank's main thread.
  CLEW_HD int64_t rank_of(Pid pid) const {
    uint32_t low = 0;
    for (uint32_t high = process_count; low < high;) {
      const uint32_t middle = (low + high) / 2;
      if (processes[middle].pid.value < pid.value) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < process_count && processes[low].pid == pid ? processes[low].rank : pid.value;
  }

  /// How many sources or targets the event's hyperedge has. Absent for a user event.
  CLEW_HD int64_t hyperedge_size(EventId event, Side side) const {
    const EventClass& type = class_of(event);
    if (type.linkage != Linkage::Group) return size_outside_groups(type, side);
    return group_sizes[row_key(group(event), side).value];
  }

  /// Visits the targets of a send or the sources of a receive, ascending.
  template <class Visit>
  void for_each_other_end(EventId event, Visit visit) const {
    const EventClass& type = class_of(event);
    if (type.linkage == Linkage::Pair) visit(partner(event));
    if (type.linkage == Linkage::Group) groups.for_each_member(group(event), opposite(side_of(type.kind)), visit);
  }
};

/// The store of the trace's groups, built from its class and link columns by the processor that holds them.
template <class Executor>
Hypergraph build_groups(const Executor& executor, const TraceView& trace) {
  if (trace.group_count == 0) return {};
  const Bitmap members = select_bits(executor, trace.event_count, [=] CLEW_HD(EventNumber event) {
    return trace.class_of({event}).linkage == Linkage::Group;
  });
  return build_hypergraph(executor, list_bits(executor, members), [=] CLEW_HD(EventId event) {
    return row_key(trace.group(event), side_of(trace.kind(event)));
  });
}

}  // namespace clew
