// `read_field`, for all lanes at once.
#pragma once

#include "matcher/engine/lanes.hpp"
#include "matcher/program/value_code.hpp"
#include "store/packed/block.hpp"

namespace clew::engine {

/// Calls `use(values)` with the column's values in their own type. It must have some.
template <class Use>
void with_values(ColumnView column, Use use) {
  packed::as_values(column.bytes, column.width, use);
}

/// `events` has one for each of the lanes, which are not empty.
void read_lanes(const TraceView& trace, const VocabularyView& words, Field field, const Lanes& lanes,
                const PerLane<EventNumber>& events, PerLane<int64_t>& values);

/// For each lane, the number after that of the last event on its process.
void find_process_ends(const TraceView& trace, const Lanes& lanes, PerLane<int64_t>& ends);

}  // namespace clew::engine
