// Finds the next set bit of a bitmap in a few reads, however far away it is: above the bitmap stand summaries, each
// with one bit for every word of the level below that is not zero.
#pragma once

#include <vector>

#include "store/base/bitmap.hpp"

namespace clew {

struct SkipIndexView {
  static constexpr unsigned max_levels = 6;  // 64^6 exceeds the length of any trace.

  const uint64_t* levels[max_levels] = {};

  /// The first set bit at or after `from`. There must be one.
  CLEW_INLINE Index next(Index from) const {
    const uint64_t near = levels[0][from / 64] >> from % 64;
    if (near != 0) return from + lowest_one(near);
    unsigned level = 0;
    uint64_t rest = 0;
    while (rest == 0) {
      from = from / 64 + 1;
      rest = levels[++level][from / 64] >> from % 64;
    }
    from += lowest_one(rest);
    while (level > 0) from = from * 64 + lowest_one(levels[--level][from]);
    return from;
  }
};

struct SkipIndex {
  std::vector<Bitmap> levels;

  SkipIndexView view() const {
    SkipIndexView view;
    for (size_t level = 0; level < levels.size(); ++level) view.levels[level] = levels[level].data();
    return view;
  }
};

template <class Executor>
SkipIndex make_skip_index(const Executor& executor, const Bitmap& bitmap) {
  SkipIndex index{{bitmap}};
  while (index.levels.back().size() > 1) {
    const uint64_t* const below = index.levels.back().data();
    index.levels.push_back(
        select_bits(executor, index.levels.back().size(), [=] CLEW_HD(Index word) { return below[word] != 0; }));
  }
  return index;
}

}  // namespace clew
