// A column in blocks that are each packed, and unpacked, on their own. docs/clew-file.md gives the bits.
#pragma once

#include "store/base/column.hpp"
#include "store/packed/elias_fano.hpp"

namespace clew {

inline constexpr Index block_rows = 4096;

/// What a block subtracts from each value before it looks for repeats.
enum class Prediction : uint8_t {
  None,
  Previous,     ///< The value of the row before.
  SameContext,  ///< That of the last row with the same context, which another column gives.
};

struct PackedView {
  Index rows = 0;
  uint32_t width = 0;
  Prediction prediction = Prediction::None;
  const uint64_t* payload = nullptr;
  uint64_t used_words = 0;
  packed::EliasFanoView offsets;

  CLEW_HD uint32_t rows_of(uint32_t block) const {
    const Index left = rows - block * block_rows;
    return static_cast<uint32_t>(left < block_rows ? left : block_rows);
  }

  /// The block's words in the payload. False if the offsets are unsound.
  CLEW_HD bool locate(uint32_t block, uint64_t& begin, uint64_t& end) const {
    begin = offsets[block];
    end = offsets[block + 1];
    return begin <= end && end <= used_words;
  }
};

/// It lives in the memory of one processor. One of width 0 has no words.
struct PackedColumn {
  Index rows = 0;
  uint32_t width = 0;  ///< Of the unpacked column.
  Prediction prediction = Prediction::None;
  Buffer<uint64_t> payload = {};  ///< The blocks, and `padding_words`.
  Buffer<uint64_t> offsets = {};  ///< In Elias-Fano code: the word at which each block begins, and the last one ends.

  uint32_t block_count() const { return width == 0 ? 0 : divide_up(rows, block_rows); }
  uint64_t used_words() const { return payload.size() - packed::padding_words; }
  packed::EliasFanoLayout offsets_layout() const { return {block_count() + uint64_t{1}, used_words()}; }

  /// Whether the sizes agree, which is all that unpacking relies on.
  bool is_well_formed() const {
    if (block_count() == 0) return width == 0 && payload.empty() && offsets.empty();
    return std::has_single_bit(width) && width <= 8 && prediction <= Prediction::SameContext &&
           payload.size() >= packed::padding_words + block_count() && offsets.size() == offsets_layout().words;
  }

  PackedView view() const {
    if (width == 0) return {.rows = rows, .offsets = {}};
    return {rows, width, prediction, payload.data(), used_words(), {offsets.data(), offsets_layout()}};
  }
};

/// A column on the host, made readable for the executor's steps.
template <class Executor>
PackedColumn mirror_packed(const Executor& executor, PackedColumn column) {
  column.payload = executor.mirror(column.payload);
  column.offsets = executor.mirror(column.offsets);
  return column;
}

template <class Executor>
PackedColumn packed_on_host(const Executor& executor, PackedColumn column) {
  column.payload = executor.on_host(column.payload);
  column.offsets = executor.on_host(column.offsets);
  return column;
}

}  // namespace clew
