#pragma once

#include "store/packed/packing.hpp"
#include "store/packed/unpack_block.hpp"
#include "store/packed/workers.hpp"

namespace clew {
namespace packed {

/// `out` is where the block's first row goes.
CLEW_HD inline bool unpack_to(const PackedView& column, uint32_t block, const Contexts& contexts, std::byte* out) {
  return as_values(out, column.width, [&](auto* values) { return unpack_block(column, block, contexts, values); });
}

/// Whether all are from 0 to below `limit`.
CLEW_HD inline bool are_below(ColumnView column, uint32_t rows, int64_t limit) {
  return as_values(column.bytes, column.width, [&](const auto* values) {
    const auto range = range_of(values, rows);
    return range.least >= 0 && range.greatest < limit;
  });
}

struct BlockScratch {
  alignas(int64_t) std::byte values[block_rows * sizeof(int64_t)];
};

/// The last move whose source is at most `row`.
CLEW_INLINE size_t move_of(const Move* moves, size_t count, Index row) {
  size_t low = 0;
  for (size_t high = count; high - low > 1;) {
    const size_t middle = (low + high) / 2;
    (moves[middle].source <= row ? low : high) = middle;
  }
  return low;
}

}  // namespace packed

template <class Executor>
std::optional<Column> unpack_column(const Executor& executor, const PackedColumn& column, ColumnView contexts,
                                    std::optional<int64_t> limit) {
  if (column.width == 0) return limit && column.rows != 0 ? std::nullopt : std::optional(Column{});
  const Column unpacked{executor.template allocate<std::byte>(size_t{column.rows} * column.width), column.width};
  const Buffer<uint64_t> faults = executor.template zeroed<uint64_t>(1);
  const PackedView view = column.view();
  const size_t blocks = column.block_count();
  const bool limited = limit.has_value();
  const int64_t too_great = limit.value_or(0);
  std::byte* const bytes = unpacked.bytes.data();
  uint64_t* const fault = faults.data();
  // Threads that wrote to one huge page would wait for each other's faults.
  constexpr size_t run = Executor::longest_run;
  executor.run_workers(divide_up(blocks, run), [=] CLEW_HD(size_t worker) {
    for (size_t block = worker * run; block < blocks && block < (worker + 1) * run; ++block) {
      std::byte* const out = bytes + block * block_rows * view.width;
      if (!packed::unpack_to(view, block, {view.prediction, contexts, block * block_rows}, out) ||
          (limited && !packed::are_below({out, view.width}, view.rows_of(block), too_great))) {
        shared_or(*fault, 1);
      }
    }
  });
  return executor.download(fault, 1).front() == 0 ? std::optional(unpacked) : std::nullopt;
}

template <class Executor>
Column unpack_reordered(const Executor& executor, const std::vector<PackedColumn>& parts, ColumnView contexts,
                        const Buffer<Move>& moves) {
  size_t rows = 0;
  uint32_t width = 0;
  std::vector<PackedView> views;
  for (const PackedColumn& part : parts) {
    rows += part.rows;
    width = std::max(width, part.width);
    views.push_back(part.view());
  }
  if (width == 0) return {};
  const Column reordered{executor.template allocate<std::byte>(rows * width), width};
  const Buffer<PackedView> uploaded = executor.upload(views);
  const PackedView* const part_views = uploaded.data();
  const size_t part_blocks = divide_up(parts.front().rows, block_rows);
  const ColumnView out = reordered.view();
  const Move* const move = moves.data();
  const size_t move_count = moves.size();
  const auto place_block = [=] CLEW_HD(size_t block, packed::BlockScratch& scratch) {
    const PackedView& part = part_views[block / part_blocks];
    const auto first = static_cast<Index>(block * block_rows);
    const Index end = first + part.rows_of(block % part_blocks);
    if (part.width != 0)
      packed::unpack_to(part, block % part_blocks, {part.prediction, contexts, first}, scratch.values);
    const ColumnView values{scratch.values, part.width};
    const ColumnView target = out;
    Index row = first;
    for (size_t i = packed::move_of(move, move_count, first); row < end; ++i) {
      const Index stop = i + 1 < move_count && move[i + 1].source < end ? move[i + 1].source : end;
      for (size_t to = move[i].target + (row - move[i].source); row < stop;) target.set(to++, values[row++ - first]);
    }
  };
  packed::share_out<packed::BlockScratch>(executor, divide_up(rows, block_rows), place_block);
  return reordered;
}

}  // namespace clew
