// A few items that one thread takes through a program together. It then decodes each step once for all of them, and a
// GPU has their loads under way at one time.
#pragma once

#include <array>

#include "store/base/portable.hpp"

namespace clew {

inline constexpr unsigned bundle_size = 4;

template <class T>
using Bundle = std::array<T, bundle_size>;

/// A bit for each item.
using Items = uint32_t;
inline constexpr Items all_items = (1U << bundle_size) - 1;

CLEW_INLINE bool has_item(Items items, unsigned item) { return (items >> item & 1) != 0; }

/// Written out, so that a GPU keeps a bundle in registers.
template <class Visit>
CLEW_INLINE void for_items(Visit visit) {
  static_assert(bundle_size == 4);
  visit(0U);
  visit(1U);
  visit(2U);
  visit(3U);
}

template <class Test>
CLEW_INLINE Items items_where(Test test) {
  Items items = 0;
  for_items([&](unsigned item) { items |= (test(item) ? 1U : 0U) << item; });
  return items;
}

/// On a GPU all threads of a warp ask together, and each hears of the others' items too. So they stay on one way.
CLEW_INLINE bool any_in_warp(Items items) {
#ifdef __CUDA_ARCH__
  return __any_sync(0xFFFFFFFF, items != 0) != 0;
#else
  return items != 0;
#endif
}

}  // namespace clew
