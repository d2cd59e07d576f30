// Algorithms in which no shard needs another. The host does not wait for a GPU.
#pragma once

#include "store/sharded/on_places.hpp"

namespace clew::sharded {

/// Calls `step(element, index)` for each.
template <class T, class Step>
void for_each(const ShardedArray<T>& array, Step step) {
  for (const Shard<T>& shard : array.shards()) {
    T* const values = shard.data();
    const size_t offset = shard.offset;
    for_each_in(shard, [=] CLEW_HD(size_t i) { step(values[i], offset + i); });
  }
}

template <class T, class ValueAt>
void tabulate(const ShardedArray<T>& array, ValueAt value_at) {
  sharded::for_each(array, [=] CLEW_HD(T & element, size_t index) { element = value_at(index); });
}

template <class T>
void fill(const ShardedArray<T>& array, std::type_identity_t<T> value) {
  sharded::for_each(array, [=] CLEW_HD(T & element, size_t /*index*/) { element = value; });
}

template <class T>
void sequence(const ShardedArray<T>& array, std::type_identity_t<T> first = 0, std::type_identity_t<T> stride = 1) {
  sharded::for_each(array,
                    [=] CLEW_HD(T & element, size_t index) { element = first + stride * static_cast<T>(index); });
}

/// The shards of the arrays must agree in size, and be both on the host or both on one GPU. `out` may be an input.
template <class A, class B, class T, class Combine>
void transform(const ShardedArray<A>& first, const ShardedArray<B>& second, const ShardedArray<T>& out,
               Combine combine) {
  const auto alike = [](const Stretch& a, const Stretch& b) {
    const std::optional<GpuStream> own = a.place->stream();
    const std::optional<GpuStream> other = b.place->stream();
    return a.size == b.size && (own && other ? own->device == other->device : !own && !other);
  };
  if (!std::ranges::equal(first.shards(), out.shards(), alike) ||
      !std::ranges::equal(second.shards(), out.shards(), alike)) {
    throw std::invalid_argument("the arrays are not laid out alike");
  }
  for (size_t number = 0; number < out.shards().size(); ++number) {
    const Shard<T>& target = out.shards()[number];
    const A* const a = first.shards()[number].data();
    const B* const b = second.shards()[number].data();
    T* const values = target.data();
    const PlaceGroup sources{first.shards()[number].place, second.shards()[number].place};
    for (const PlaceRef& source : sources) target.place->follow(*source);
    for_each_in(target, [=] CLEW_HD(size_t i) { values[i] = combine(a[i], b[i]); });
    for (const PlaceRef& source : sources) source->follow(*target.place);
  }
}

template <class A, class T, class Map>
void transform(const ShardedArray<A>& in, const ShardedArray<T>& out, Map map) {
  sharded::transform(in, in, out, [=] CLEW_HD(const A& value, const A& /*same*/) { return map(value); });
}

}  // namespace clew::sharded
