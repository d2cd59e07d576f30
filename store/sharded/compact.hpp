// Algorithms that drop elements. Each shard packs its own to its front, and nothing moves between places. They wait.
// For a contiguous array they throw std::invalid_argument, and leave it as it was.
#pragma once

#include "store/sharded/on_places.hpp"

namespace clew::sharded {

/// In place: keeps those for which `keep` holds, in their order.
template <class T, class Keep>
void copy_if(ShardedArray<T>& array, Keep keep) {
  array.require_resizable();
  array.resize_shards(
      ask_each(array.shards(), 1, size_t{0}, [&](const auto& executor, const Shard<T>& shard, size_t* kept) {
        local::keep_if(executor, shard.data(), shard.size, keep, kept);
      }));
}

/// Keeps one of each run of equal elements, also of a run that spans shards.
template <class T>
void unique(ShardedArray<T>& array) {
  array.require_resizable();
  const std::vector<Shard<T>>& shards = array.shards();
  std::vector<size_t> sizes =
      ask_each(shards, 1, size_t{0}, [&](const auto& executor, const Shard<T>& shard, size_t* kept) {
        local::unique(executor, shard.data(), shard.size, kept);
      });
  std::optional<T> next;
  for (size_t i = shards.size(); i-- > 0;) {
    if (sizes[i] == 0) continue;
    const Place& place = *shards[i].place;
    if (next == place.read(shards[i].data() + sizes[i] - 1)) --sizes[i];
    next = place.read(shards[i].data());
  }
  array.resize_shards(sizes);
}

}  // namespace clew::sharded
