#include "store/packed/pack_column.hpp"
#include "store/packed/unpack_column.hpp"
#include "store/sharded/sharded_executor.cuh"

namespace clew {

using sharded::ShardedExecutor;

template PackedColumn pack_column(const ShardedExecutor&, ColumnView, Index, ColumnView);
template std::optional<Column> unpack_column(const ShardedExecutor&, const PackedColumn&, ColumnView,
                                             std::optional<int64_t>);
template Column unpack_reordered(const ShardedExecutor&, const std::vector<PackedColumn>&, ColumnView,
                                 const Buffer<Move>&);

}  // namespace clew
