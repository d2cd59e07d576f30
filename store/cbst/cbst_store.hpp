// Builds a CBST store that will not change, in parallel, on either processor. DynamicStore is the one that changes.
#pragma once

#include <string>

#include "store/base/bitmap.hpp"
#include "store/base/error.hpp"
#include "store/cbst/row_layout.hpp"

namespace clew {

/// Rows of positive int32 values by key. It lives in the memory of the executor that constructed it.
struct CbstStore {
  Buffer<CbstNode> nodes;
  Buffer<int32_t> payload;

  CbstView view() const { return {nodes.data(), payload.data(), static_cast<uint32_t>(nodes.size())}; }
};

[[noreturn]] inline void refuse_slots(uint64_t slots) {
  throw LimitError("the hypergraph needs " + std::to_string(slots) + " slots, and a store has at most " +
                   std::to_string(max_payload));
}

/// One row for each distinct key, which holds that key's values in the order given. Keys and values are from 1 to
/// INT32_MAX. Both buffers are used up.
template <class Executor>
CbstStore construct_cbst(const Executor& executor, Buffer<uint32_t> item_keys, Buffer<uint32_t> item_values) {
  const size_t items = item_keys.size();
  if (items == 0) return {};
  executor.stable_sort(item_keys, item_values);
  const uint32_t* const keys = item_keys.data();
  const uint32_t* const values = item_values.data();
  const auto invalid = [=] CLEW_HD(size_t i) { return keys[i] - 1 >= max_payload || values[i] - 1 >= max_payload; };
  if (executor.sum(items, invalid) != 0) throw std::invalid_argument("a CBST store holds positive int32 numbers only");

  const Bitmap row_ends =
      select_bits(executor, items, [=] CLEW_HD(Index i) { return i + 1 == items || keys[i] != keys[i + 1]; });
  const BitList rows = list_bits(executor, row_ends, 0, row_ends.size());
  const size_t row_count = rows.bits.size();
  const Index* const last_item = rows.bits.data();
  const auto length = [=] CLEW_HD(size_t row) {
    return static_cast<uint32_t>(last_item[row] + 1 - (row == 0 ? 0 : last_item[row - 1] + 1));
  };

  const uint64_t slots = executor.sum(row_count, [=] CLEW_HD(size_t row) { return slots_for(length(row)); });
  if (slots > max_payload) refuse_slots(slots);
  const Buffer<uint32_t> slot_ends = executor.template allocate<uint32_t>(row_count);
  const RowLayout layout = lay_out_rows(executor, slot_ends, length);

  CbstStore store{executor.template allocate<CbstNode>(row_count), executor.template zeroed<int32_t>(slots)};
  const auto key = [=] CLEW_HD(size_t row) { return RowKey{static_cast<int32_t>(keys[last_item[row]])}; };
  plant_tree(executor, store.nodes, layout, key, length);
  int32_t* const payload = store.payload.data();
  executor.for_each(row_count, [=] CLEW_HD(size_t row) { payload[layout.slot_ends[row] - 1] = end_of_row; });
  // One step a value, so that a row of any length is filled by many threads.
  const uint64_t* const end_words = row_ends.data();
  const Index* const rows_through_word = rows.ends.data();
  executor.for_each(items, [=] CLEW_HD(size_t i) {
    const Index row = rows_through_word[i / 64] - count_ones(end_words[i / 64] >> i % 64);
    payload[row == 0 ? i : layout.slot_ends[row - 1] + (i - last_item[row - 1] - 1)] = static_cast<int32_t>(values[i]);
  });
  return store;
}

}  // namespace clew
