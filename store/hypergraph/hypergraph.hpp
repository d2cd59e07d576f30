// Sets of sends and receives in a CBST store: set s keeps its sources in row 2s + 1 and its targets in row 2s + 2.
#pragma once

#include "store/cbst/cbst_store.hpp"

namespace clew {

/// Events are numbered process after process, so the next in program order is the next number.
using EventId = Id<struct EventTag>;
/// The number of an event, or a count of events.
using EventNumber = uint32_t;
/// A multicast, a collective or a channel.
using GroupId = Id<struct GroupTag>;

inline constexpr uint32_t no_event_number = 0xFFFFFFFF;
CLEW_HD constexpr EventId no_event() { return {no_event_number}; }

enum class Side : uint8_t { Sources, Targets };

CLEW_HD constexpr Side opposite(Side side) { return side == Side::Sources ? Side::Targets : Side::Sources; }

CLEW_HD constexpr RowKey row_key(GroupId group, Side side) {
  return {static_cast<int32_t>(2 * group.value + (side == Side::Sources ? 1 : 2))};
}

/// A store's values are positive, and events count from 0.
CLEW_HD constexpr uint32_t stored_value(EventId event) { return event.value + 1; }
CLEW_HD constexpr EventId stored_event(int32_t value) { return {static_cast<uint32_t>(value) - 1}; }

struct HypergraphView {
  CbstView store;

  CLEW_HD uint32_t size(GroupId group, Side side) const { return store.length(row_key(group, side)); }

  /// The slot of the side's first member. False if it has none.
  CLEW_HD bool first_slot(GroupId group, Side side, Slot& slot) const {
    const CbstNode* node = store.find(row_key(group, side));
    if (node == nullptr) return false;
    slot = node->first;
    return store.seek_value(slot);
  }

  /// False after the last member.
  CLEW_HD bool next_slot(Slot& slot) const {
    ++slot.value;
    return store.seek_value(slot);
  }

  CLEW_HD EventId member(Slot slot) const { return stored_event(store.payload[slot.value]); }

  template <class Visit>
  void for_each_member(GroupId group, Side side, Visit visit) const {
    store.for_each_value(row_key(group, side), [&](int32_t value) { visit(stored_event(value)); });
  }
};

/// `row_of(event)` is the row of each of the `members`; a row lists its events in the order of `members`.
template <class Executor, class RowOf>
CbstStore build_hypergraph(const Executor& executor, Buffer<uint32_t> members, RowOf row_of) {
  Buffer<uint32_t> rows = executor.template allocate<uint32_t>(members.size());
  uint32_t* const keys = rows.data();
  uint32_t* const values = members.data();
  executor.for_each(members.size(), [=] CLEW_HD(size_t i) {
    const EventId event{values[i]};
    keys[i] = row_of(event).value;
    values[i] = stored_value(event);
  });
  return construct_cbst(executor, std::move(rows), std::move(members));
}

}  // namespace clew
