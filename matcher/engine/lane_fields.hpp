// `read_field`, for all lanes at once.
#pragma once

#include "matcher/engine/lanes.hpp"
#include "matcher/program/value_code.hpp"

namespace clew::engine {

/// Calls `use(values)` with the column's values in their own type. It must have some.
template <class Use>
void with_values(ColumnView column, Use use) {
  switch (column.width) {
    case 1: return use(reinterpret_cast<const int8_t*>(column.bytes));
    case 2: return use(reinterpret_cast<const int16_t*>(column.bytes));
    case 4: return use(reinterpret_cast<const int32_t*>(column.bytes));
    default: return use(reinterpret_cast<const int64_t*>(column.bytes));
  }
}

/// `events` has one for each of the lanes, which are not empty.
void read_lanes(const TraceView& trace, const VocabularyView& words, Field field, const Lanes& lanes,
                const PerLane<EventNumber>& events, PerLane<int64_t>& values);

/// For each lane, the number after that of the last event on its process.
void find_process_ends(const TraceView& trace, const Lanes& lanes, PerLane<int64_t>& ends);

}  // namespace clew::engine
