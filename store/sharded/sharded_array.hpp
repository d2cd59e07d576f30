#pragma once

#include <stdexcept>

#include "store/sharded/place.hpp"

namespace clew::sharded {

template <class T>
struct Shard : Stretch {
  Buffer<T> room;  ///< Its first `size` elements are the shard's.

  T* data() const { return room.data(); }
};

/// An array in shards, each on its place. Copies share the elements. It must outlive the work on it of any stream but
/// its places'.
template <class T>
class ShardedArray {
 public:
  /// The contents are not initialised.
  static ShardedArray allocate(const std::vector<Stretch>& layout) {
    std::vector<Shard<T>> shards;
    shards.reserve(layout.size());
    for (const Stretch& part : layout) shards.push_back({part, part.place->allocate<T>(part.size)});
    return adopt(std::move(shards));
  }

  /// The shards lie end to end in one range of addresses, so their sizes cannot change.
  static ShardedArray allocate_contiguous(const std::vector<Stretch>& layout) {
    return adopt_contiguous({allocate_range(layout, sizeof(T)), layout.back().offset + layout.back().size}, layout);
  }

  /// Of memory that is there already. The offsets follow from the sizes.
  static ShardedArray adopt(std::vector<Shard<T>> shards) {
    for (const Shard<T>& shard : shards) {
      if (!shard.place || shard.size > shard.room.size()) throw std::invalid_argument("a shard lacks a place, or room");
    }
    ShardedArray array;
    array.shards_ = std::move(shards);
    array.renumber();
    return array;
  }

  /// Of one array, of which each place can reach its own stretch.
  static ShardedArray adopt_contiguous(const Buffer<T>& whole, const std::vector<Stretch>& layout) {
    std::vector<Shard<T>> shards;
    shards.reserve(layout.size());
    for (const Stretch& part : layout) shards.push_back({part, part_of(whole, part.offset, part.size)});
    ShardedArray array = adopt(std::move(shards));
    if (array.size() != whole.size()) throw std::invalid_argument("the shards do not add up to the array");
    array.contiguous_ = true;
    return array;
  }

  size_t size() const { return shards_.empty() ? 0 : shards_.back().offset + shards_.back().size; }
  const std::vector<Shard<T>>& shards() const { return shards_; }
  std::vector<Stretch> layout() const { return {shards_.begin(), shards_.end()}; }

  /// The whole array, for code that knows nothing of shards.
  T* contiguous_data() const {
    if (!contiguous_) throw std::invalid_argument("the array is not contiguous");
    return shards_.front().data();
  }

  /// The same elements, from `first` on. Every shard keeps its place and its position, also one that is left empty.
  ShardedArray slice(size_t first, size_t count) const {
    if (first > size() || count > size() - first) throw std::invalid_argument("the slice passes the array's end");
    ShardedArray part = *this;
    for (Shard<T>& shard : part.shards_) {
      const size_t begin = std::clamp(shard.offset, first, first + count);
      shard.size = std::clamp(shard.offset + shard.size, first, first + count) - begin;
      shard.room = contiguous_ ? part_of(shards_.front().room, begin, shard.size)
                               : part_of(shard.room, shard.size == 0 ? 0 : begin - shard.offset, shard.size);
    }
    part.renumber();
    return part;
  }

  void require_resizable() const {
    if (contiguous_) throw std::invalid_argument("the shards of a contiguous array cannot change their sizes");
  }

  /// No shard can pass its room.
  void resize_shards(const std::vector<size_t>& sizes) {
    require_resizable();
    const auto fits = [](size_t size, const Shard<T>& shard) { return size <= shard.room.size(); };
    if (!std::ranges::equal(sizes, shards_, fits)) throw std::invalid_argument("the sizes do not fit the shards");
    for (size_t i = 0; i < sizes.size(); ++i) shards_[i].size = sizes[i];
    renumber();
  }

  /// It waits.
  void copy_from_host(std::span<const T> values) const {
    if (values.size() != size()) throw std::invalid_argument("the values do not fill the array");
    for (const Shard<T>& shard : shards_) shard.place->copy(shard.data(), values.data() + shard.offset, shard.size);
    wait();
  }

  /// It waits.
  std::vector<T> to_host() const {
    std::vector<T> values(size());
    for (const Shard<T>& shard : shards_) shard.place->copy(values.data() + shard.offset, shard.data(), shard.size);
    wait();
    return values;
  }

  void wait() const {
    for (const Shard<T>& shard : shards_) shard.place->wait();
  }

  /// Later work on the shards comes after the work so far on `caller`. The host waits only if it has a shard itself.
  void fork_from(GpuStream caller) const {
    for (const Shard<T>& shard : shards_) {
      const std::optional<GpuStream> own = shard.place->stream();
      own ? order_streams(caller, *own) : wait_for_stream(caller);
    }
  }

  /// Later work on `caller` comes after the work so far on the shards. The host does not wait.
  void join_into(GpuStream caller) const {
    for (const Shard<T>& shard : shards_) {
      if (const std::optional<GpuStream> own = shard.place->stream()) order_streams(*own, caller);
    }
  }

 private:
  static Buffer<T> part_of(const Buffer<T>& whole, size_t first, size_t size) {
    return {{whole.memory(), reinterpret_cast<std::byte*>(whole.data() + first)}, size};
  }

  void renumber() {
    size_t offset = 0;
    for (Shard<T>& shard : shards_) {
      shard.offset = offset;
      offset += shard.size;
    }
  }

  std::vector<Shard<T>> shards_;
  bool contiguous_ = false;
};

/// Between any two layouts of one size, which must not overlap. It is ordered with the work on both.
template <class T>
void copy_between(const ShardedArray<T>& from, const ShardedArray<T>& to) {
  if (from.size() != to.size()) throw std::invalid_argument("the arrays differ in size");
  for (const Shard<T>& source : from.shards()) {
    for (const Shard<T>& target : to.shards()) {
      const size_t begin = std::max(source.offset, target.offset);
      const size_t end = std::min(source.offset + source.size, target.offset + target.size);
      if (begin >= end) continue;
      const Place& copier = target.place->stream() ? *target.place : *source.place;
      const Place& other = target.place->stream() ? *source.place : *target.place;
      copier.follow(other);
      copier.copy(target.data() + (begin - target.offset), source.data() + (begin - source.offset), end - begin);
      other.follow(copier);
    }
  }
}

}  // namespace clew::sharded
