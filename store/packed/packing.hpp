// Packs and unpacks whole columns. These are compiled once for each executor, and every column lies in its memory.
// `contexts` is a column of as many rows, or none; unpacking needs the one that packing had.
#pragma once

#include <optional>
#include <vector>

#include "store/packed/packed_column.hpp"

namespace clew {

template <class Executor>
PackedColumn pack_column(const Executor& executor, ColumnView values, Index rows, ColumnView contexts);

/// Gives nothing if a block is unsound, or if there is a `limit` and some value is not from 0 to below it.
template <class Executor>
std::optional<Column> unpack_column(const Executor& executor, const PackedColumn& column, ColumnView contexts,
                                    std::optional<int64_t> limit = std::nullopt);

/// From `source` on, rows go to `target` and those after it.
struct Move {
  Index source;
  Index target;
};

/// Unpacks sound columns as if they were one, and reorders its rows. All but the last part have the same number of
/// rows, in whole blocks. `moves` ascend by source from 0.
template <class Executor>
Column unpack_reordered(const Executor& executor, const std::vector<PackedColumn>& parts, ColumnView contexts,
                        const Buffer<Move>& moves);

/// `unpack_column` for one block, on the host. `contexts` has the block's rows alone, and so has the result.
std::optional<Column> unpack_one_block(const PackedView& column, uint32_t block, ColumnView contexts,
                                       std::optional<int64_t> limit = std::nullopt);

}  // namespace clew
