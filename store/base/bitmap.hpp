// Sets of small numbers as bits, on either processor.
#pragma once

#include "store/base/buffer.hpp"
#include "store/base/portable.hpp"

namespace clew {

using Bitmap = Buffer<uint64_t>;

/// A bitmap always has room for bit `bits` itself, which searches use as their end mark.
CLEW_HD constexpr size_t words_for(size_t bits) { return bits / 64 + 1; }

CLEW_INLINE bool has_bit(const uint64_t* words, Index bit) { return (words[bit / 64] >> bit % 64 & 1) != 0; }
CLEW_INLINE void set_shared_bit(uint64_t* words, Index bit) { shared_or(words[bit / 64], uint64_t{1} << bit % 64); }

/// The bits of word `word` that are below bit `bits`.
CLEW_INLINE uint64_t bits_below(size_t bits, size_t word) {
  return word < bits / 64 ? ~uint64_t{0} : (uint64_t{1} << bits % 64) - 1;
}

/// The bitmap whose word w is `word_at(w)`.
template <class Executor, class WordAt>
Bitmap make_bitmap(const Executor& executor, size_t words, WordAt word_at) {
  const Bitmap bitmap = executor.template allocate<uint64_t>(words);
  uint64_t* const out = bitmap.data();
  executor.for_each(words, [=] CLEW_HD(size_t word) { out[word] = word_at(word); });
  return bitmap;
}

/// The numbers below `bits` for which `keep` holds.
template <class Executor, class Keep>
Bitmap select_bits(const Executor& executor, size_t bits, Keep keep) {
  const Bitmap bitmap =
      make_bitmap(executor, words_for(bits), [=] CLEW_HD(size_t word) { return bits_below(bits, word); });
  executor.filter_bits(bitmap, keep);
  return bitmap;
}

enum class BitOp : uint8_t { And, Or, AndNot };

template <class Executor>
Bitmap combine(const Executor& executor, const Bitmap& first, BitOp op, const Bitmap& second) {
  const uint64_t* const a = first.data();
  const uint64_t* const b = second.data();
  return make_bitmap(executor, first.size(), [=] CLEW_HD(size_t word) {
    if (op == BitOp::Or) return a[word] | b[word];
    return a[word] & (op == BitOp::And ? b[word] : ~b[word]);
  });
}

template <class Executor>
uint64_t count_bits(const Executor& executor, const Bitmap& bitmap) {
  const uint64_t* const words = bitmap.data();
  return executor.sum(bitmap.size(), [=] CLEW_HD(size_t word) { return count_ones(words[word]); });
}

/// The set bits of a stretch of words, ascending.
struct BitList {
  Buffer<Index> bits;
  Buffer<Index> ends;  ///< For each word of the stretch, how many bits are set up to its end.
};

// The steps of `list_bits` are no lambdas, since several CUDA units compile them; see portable.hpp.

struct CountWordBits {
  const uint64_t* words;
  Index* counts;

  CLEW_INLINE void operator()(size_t word) const { counts[word] = count_ones(words[word]); }
};

/// A step lists the set bits among 2^`shift` bits.
struct WriteBitList {
  const uint64_t* words;
  const Index* ends;
  Index* bits;
  size_t first_word;
  unsigned shift;

  CLEW_INLINE void operator()(size_t step) const {
    const size_t first = step << shift;
    const size_t word = first / 64;
    const uint64_t from_here = words[word] >> first % 64;
    Index next = ends[word] - count_ones(from_here);
    for (uint64_t rest = from_here & ~uint64_t{0} >> (64 - (1U << shift)); rest != 0; rest &= rest - 1) {
      bits[next++] = static_cast<Index>(64 * first_word + first + lowest_one(rest));
    }
  }
};

template <class Executor>
BitList list_bits(const Executor& executor, const Bitmap& bitmap, size_t first_word, size_t word_count) {
  const uint64_t* const words = bitmap.data() + first_word;
  BitList list{{}, executor.template allocate<Index>(word_count)};
  executor.for_each(word_count, CountWordBits{words, list.ends.data()});
  executor.prefix_sum(list.ends);
  list.bits = executor.template allocate<Index>(executor.download(list.ends.data() + word_count - 1, 1).front());
  if (list.bits.empty()) return list;
  // Neighbouring threads of a GPU should write to neighbouring addresses, so there a step writes about one number.
  const unsigned shift = Executor::longest_run > 1 ? 6 : 6 - floor_log2(divide_up(list.bits.size(), word_count));
  executor.for_each(64 * word_count >> shift,
                    WriteBitList{words, list.ends.data(), list.bits.data(), first_word, shift});
  return list;
}

template <class Executor>
Buffer<Index> list_bits(const Executor& executor, const Bitmap& bitmap) {
  return list_bits(executor, bitmap, 0, bitmap.size()).bits;
}

}  // namespace clew
