// Algorithms in which a shard needs one value of those before it. They work in place, and wait for those values.
#pragma once

#include "store/sharded/on_places.hpp"

namespace clew::sharded {

/// Scans each shard alone, and gives for each the combination of all before it, after `before`.
template <class T, class Combine>
std::vector<std::optional<T>> scan_shards(const ShardedArray<T>& array, std::optional<T> before, Combine combine) {
  for (const Shard<T>& shard : array.shards()) {
    const Buffer<T> values(shard.room.memory(), shard.size);
    on_place(*shard.place, [&](const auto& executor) { executor.inclusive_scan(values, combine); });
  }
  std::vector<std::optional<T>> prefixes;
  for (const Shard<T>& shard : array.shards()) {
    prefixes.push_back(before);
    if (shard.size == 0 || shard.offset + shard.size == array.size()) continue;
    const T total = shard.place->read(shard.data() + shard.size - 1);
    before = before ? combine(*before, total) : total;
  }
  return prefixes;
}

/// No lambda, since several CUDA units compile it; see portable.hpp.
template <class T, class Combine>
struct AddPrefix {
  T* values;
  T prefix;
  Combine combine;

  CLEW_HD void operator()(size_t i) const { values[i] = combine(prefix, values[i]); }
};

/// Replaces each value by the combination of all up to and including it. `combine` is associative.
template <class T, class Combine>
void inclusive_scan(const ShardedArray<T>& array, Combine combine) {
  const std::vector<std::optional<T>> prefixes = scan_shards<T>(array, std::nullopt, combine);
  for (size_t number = 0; number < prefixes.size(); ++number) {
    const Shard<T>& shard = array.shards()[number];
    if (const std::optional<T>& prefix = prefixes[number])
      for_each_in(shard, AddPrefix<T, Combine>{shard.data(), *prefix, combine});
  }
}

/// Replaces each value by the combination of `first` and all before it.
template <class T, class Combine>
void exclusive_scan(const ShardedArray<T>& array, std::type_identity_t<T> first, Combine combine) {
  const std::vector<std::optional<T>> prefixes = scan_shards<T>(array, first, combine);
  for (size_t number = 0; number < prefixes.size(); ++number) {
    const Shard<T>& shard = array.shards()[number];
    const Buffer<T> copy = shard.place->template allocate<T>(shard.size);
    shard.place->copy(copy.data(), shard.data(), shard.size);
    const T before = prefixes[number].value_or(first);
    const T* const through = copy.data();
    T* const values = shard.data();
    for_each_in(shard, [=] CLEW_HD(size_t i) { values[i] = i == 0 ? before : combine(before, through[i - 1]); });
  }
}

/// Replaces each value but the first by `subtract(value, the one before)`.
template <class T, class Subtract>
void adjacent_difference(const ShardedArray<T>& array, Subtract subtract) {
  std::optional<T> last;
  for (const Shard<T>& shard : array.shards()) {
    if (shard.size == 0) continue;
    T* const values = shard.data();
    const std::optional<T> before = std::exchange(last, shard.place->read(values + shard.size - 1));
    on_place(*shard.place, [&](const auto& executor) { local::subtract_left(executor, values, shard.size, subtract); });
    if (!before) continue;
    const T left = *before;
    for_each_in({shard.place, 0, 1}, [=] CLEW_HD(size_t i) { values[i] = subtract(values[i], left); });
  }
}

}  // namespace clew::sharded
