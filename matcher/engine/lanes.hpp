// A GPU hides the cost of interpreting a chain by running a warp of events in lockstep. On a CPU the same is done by
// hand: each step of a program is one tight loop over a few hundred events, the lanes.
#pragma once

#include <array>
#include <span>

#include "matcher/engine/avx2.hpp"
#include "store/base/bitmap.hpp"
#include "store/base/cpu_executor.hpp"
#include "store/hypergraph/hypergraph.hpp"

namespace clew::engine {

inline constexpr size_t lane_count = 512;

template <class T>
struct alignas(32) PerLane : std::array<T, lane_count> {};

using Flags = PerLane<bool>;

/// The lanes that are still in play, packed to the front.
struct Lanes {
  PerLane<EventNumber> event;
  PerLane<uint32_t> origin;  ///< Where each stood before any was dropped.
  size_t size = 0;

  /// Calls `step(position)` for each. It should hold copies, not references, so that they stay in registers.
  template <class Step>
  void for_each(Step step) const {
    vectorised([step, end = size] {
#pragma GCC unroll 4
      for (size_t i = 0; i < end; ++i) step(i);
    });
  }

  /// Keeps those for which `stays(position)` holds. It takes no branch on that.
  template <class Stays>
  void select(Stays stays);
};

/// Moving between bitmaps and lanes, and dropping lanes.
struct LaneMoves {
  /// Fills the lanes with the set bits of as many of `words` as fit, and returns how many. The first bit is `first`.
  size_t (*fill)(Lanes& lanes, std::span<const uint64_t> words, EventNumber first);
  void (*keep)(Lanes& lanes, const Flags& stays);
  /// The nth set bit of `words` goes to `kept` if the nth flag is set. The two may be the same.
  void (*put_back)(std::span<const uint64_t> words, const Flags& wanted, uint64_t* kept);

  static const LaneMoves& portable();
  static const LaneMoves& quickest();
};

template <class Stays>
void Lanes::select(Stays stays) {
  Flags flags;
  for_each([stays, flag = flags.data()](size_t i) { flag[i] = stays(i); });
  LaneMoves::quickest().keep(*this, flags);
}

/// Calls `visit(lanes, first_word, words)` with the set bits of the words from `begin` to `end`, some words at a time.
template <class Visit>
void for_each_batch(const Bitmap& bitmap, size_t begin, size_t end, Visit visit) {
  Lanes lanes;
  while (begin < end) {
    const std::span<const uint64_t> rest = bitmap.span().subspan(begin, end - begin);
    const size_t words = LaneMoves::quickest().fill(lanes, rest, static_cast<EventNumber>(64 * begin));
    if (lanes.size != 0) visit(lanes, begin, rest.first(words));
    begin += words;
  }
}

}  // namespace clew::engine
