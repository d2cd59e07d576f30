#include "store/base/cpu_executor.hpp"
#include "store/packed/pack_column.hpp"
#include "store/packed/unpack_column.hpp"

namespace clew {

template PackedColumn pack_column(const CpuExecutor&, ColumnView, Index, ColumnView);
template std::optional<Column> unpack_column(const CpuExecutor&, const PackedColumn&, ColumnView,
                                             std::optional<int64_t>);
template Column unpack_reordered(const CpuExecutor&, const std::vector<PackedColumn>&, ColumnView, const Buffer<Move>&);

std::optional<Column> unpack_one_block(const PackedView& column, uint32_t block, ColumnView contexts,
                                       std::optional<int64_t> limit) {
  if (column.width == 0) return limit ? std::nullopt : std::optional(Column{});
  const Column values = Column::allocate(column.rows_of(block), column.width);
  const bool sound = packed::unpack_to(column, block, {column.prediction, contexts, 0}, values.bytes.data()) &&
                     (!limit || packed::are_below(values.view(), column.rows_of(block), *limit));
  return sound ? std::optional(values) : std::nullopt;
}

}  // namespace clew
