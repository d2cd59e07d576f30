// A worker takes one block at a time: once to size it, and after a scan of the sizes once more to write it in its
// place.
#pragma once

#include <algorithm>

#include "store/packed/pack_block.hpp"
#include "store/packed/packing.hpp"
#include "store/packed/workers.hpp"

namespace clew {
namespace packed {

struct Unpacked {
  ColumnView values;
  ColumnView contexts;
  Index rows;

  template <class Out>
  CLEW_HD void pack(Out& out, size_t block, Prediction prediction, PackScratch& scratch) const {
    const size_t first = block * block_rows;
    const auto count = static_cast<uint32_t>(rows - first < block_rows ? rows - first : block_rows);
    const Contexts block_contexts(prediction, contexts, first);
    as_values(values.bytes, values.width,
              [&](const auto* all) { pack_block(out, all + first, count, prediction, block_contexts, scratch); });
  }

  CLEW_HD uint64_t words_of(size_t block, Prediction prediction, PackScratch& scratch) const {
    BitCounter counter;
    pack(counter, block, prediction, scratch);
    return divide_up(counter.bits, 64);
  }
};

/// Tries each on a few blocks. One that is slower to unpack must save a sixteenth.
template <class Executor>
Prediction choose_prediction(const Executor& executor, const Unpacked& column, size_t blocks) {
  constexpr size_t most_samples = 12;
  const size_t samples = std::min(blocks, most_samples);
  const size_t choices = column.contexts.width == 0 ? 2 : 3;
  const Buffer<uint64_t> totals = executor.template zeroed<uint64_t>(choices);
  uint64_t* const total = totals.data();
  share_out<PackScratch>(executor, samples * choices, [=] CLEW_HD(size_t trial, PackScratch& scratch) {
    const size_t block = (2 * (trial / choices) + 1) * blocks / (2 * samples);
    shared_add(total[trial % choices], column.words_of(block, static_cast<Prediction>(trial % choices), scratch));
  });
  const std::vector<uint64_t> words = executor.download(total, choices);
  size_t best = 0;
  for (size_t choice = 1; choice < choices; ++choice) {
    if (16 * words[choice] < 15 * words[best]) best = choice;
  }
  return static_cast<Prediction>(best);
}

}  // namespace packed

template <class Executor>
PackedColumn pack_column(const Executor& executor, ColumnView values, Index rows, ColumnView contexts) {
  using packed::PackScratch;
  if (values.width == 0 || rows == 0) return {rows};
  const packed::Unpacked unpacked{values, contexts, rows};
  const size_t blocks = divide_up(rows, block_rows);
  const Prediction prediction = packed::choose_prediction(executor, unpacked, blocks);

  const Buffer<uint64_t> offsets = executor.template zeroed<uint64_t>(blocks + 1);
  uint64_t* const offset = offsets.data();
  packed::share_out<PackScratch>(executor, blocks, [=] CLEW_HD(size_t block, PackScratch& scratch) {
    offset[block + 1] = unpacked.words_of(block, prediction, scratch);
  });
  executor.inclusive_scan(offsets, std::plus<uint64_t>());
  const uint64_t used_words = executor.download(offset + blocks, 1).front();

  const Buffer<uint64_t> payload = executor.template allocate<uint64_t>(used_words + packed::padding_words);
  uint64_t* const words = payload.data();
  executor.for_each(packed::padding_words, [=] CLEW_HD(size_t i) { words[used_words + i] = 0; });
  packed::share_out<PackScratch>(executor, blocks, [=] CLEW_HD(size_t block, PackScratch& scratch) {
    packed::BitWriter writer(words + offset[block]);
    unpacked.pack(writer, block, prediction, scratch);
    writer.finish();
  });
  return {rows, values.width, prediction, payload, packed::encode_elias_fano(executor, offsets, used_words)};
}

}  // namespace clew
