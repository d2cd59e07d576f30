// Reads parts of a packed trace on the host. Each call throws InputError for a damaged block.
#pragma once

#include "store/trace/trace_data.hpp"

namespace clew {

/// `classes` is the same block of the class column, unless that is the one wanted.
Column unpack_block_of(const TraceData& data, ColumnId id, uint32_t block, ColumnView classes);

Column unpack_rows(const TraceData& data, ColumnId id, EventId first, EventNumber count);

/// The store of the trace's groups, made without holding any whole column.
Hypergraph gather_groups(const TraceData& data);

}  // namespace clew
