// Sets of sends and receives in a CBST store: set s keeps its sources in row 2s + 1 and its targets in row 2s + 2.
#pragma once

#include "store/cbst/cbst_store.hpp"

namespace clew {

/// The number of an event, or a number of events.
using EventNumber = Index;
/// Events are numbered process after process, so the next in program order is the next number.
using EventId = Id<struct EventTag, EventNumber>;
/// A multicast, a collective or a channel.
using GroupId = Id<struct GroupTag>;

inline constexpr EventNumber no_event_number = ~EventNumber{0};
CLEW_HD constexpr EventId no_event() { return {no_event_number}; }

enum class Side : uint8_t { Sources, Targets };

CLEW_HD constexpr Side opposite(Side side) { return side == Side::Sources ? Side::Targets : Side::Sources; }

CLEW_HD constexpr RowKey row_key(GroupId group, Side side) {
  return {static_cast<int32_t>(2 * group.value + (side == Side::Sources ? 1 : 2))};
}

struct HypergraphView {
  CbstView store;
  const EventNumber* members = nullptr;

  /// A store's values are positive and have 31 bits. So each is one more than an event's number, or in a wide build
  /// than its position in `members`.
  CLEW_HD EventId event_of(int32_t value) const {
    const EventNumber number = static_cast<uint32_t>(value) - 1;
    return {wide_build ? members[number] : number};
  }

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

  CLEW_HD EventId member(Slot slot) const { return event_of(store.payload[slot.value]); }

  template <class Visit>
  void for_each_member(GroupId group, Side side, Visit visit) const {
    store.for_each_value(row_key(group, side), [&](int32_t value) { visit(event_of(value)); });
  }
};

struct Hypergraph {
  CbstStore store;
  Buffer<EventNumber> members;

  HypergraphView view() const { return {store.view(), members.data()}; }
};

/// `rows` has the key of each member's row, which lists its events in the order of `members`. Both are used up.
template <class Executor>
Hypergraph store_members(const Executor& executor, Buffer<uint32_t> rows, Buffer<EventNumber> members) {
  if (members.size() > max_payload) refuse_slots(members.size());
  Buffer<uint32_t> values = wide_build ? executor.template allocate<uint32_t>(members.size())
                                       : Buffer<uint32_t>(members.memory(), members.size());
  uint32_t* const value = values.data();
  executor.for_each(values.size(),
                    [=] CLEW_HD(size_t i) { value[i] = (wide_build ? static_cast<uint32_t>(i) : value[i]) + 1; });
  if (!wide_build) members = {};
  return {construct_cbst(executor, std::move(rows), std::move(values)), members};
}

/// The same where `row_of(event)` gives the row.
template <class Executor, class RowOf>
Hypergraph build_hypergraph(const Executor& executor, Buffer<EventNumber> members, RowOf row_of) {
  Buffer<uint32_t> rows = executor.template allocate<uint32_t>(members.size());
  uint32_t* const keys = rows.data();
  const EventNumber* const events = members.data();
  executor.for_each(members.size(), [=] CLEW_HD(size_t i) { keys[i] = row_of(EventId{events[i]}).value; });
  return store_members(executor, std::move(rows), std::move(members));
}

}  // namespace clew
