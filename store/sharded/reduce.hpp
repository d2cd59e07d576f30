// Reductions, counts and histograms: each place reduces its own, and the host combines the results. They wait.
#pragma once

#include <limits>

#include "store/sharded/on_places.hpp"

namespace clew::sharded {

/// A function of the whole array's indexes, for those of one stretch.
template <class Function>
struct FromOffset {
  Function function;
  size_t offset;

  CLEW_HD auto operator()(size_t index) const { return function(offset + index); }
};

/// A function of elements, for the indexes of one shard.
template <class T, class Function>
struct OfElements {
  Function function;
  const T* values;

  CLEW_HD auto operator()(size_t index) const { return function(values[index]); }
};

/// `term_of(part)` is a function of that part's own indexes. `combine` is associative and commutative.
template <class T, class Part, class TermOf, class Combine>
T reduce_parts(const std::vector<Part>& parts, TermOf term_of, T identity, Combine combine) {
  const std::vector<T> results = ask_each(parts, 1, identity, [&](const auto& executor, const Part& part, T* result) {
    local::reduce(executor, part.size, term_of(part), identity, combine, result);
  });
  return std::accumulate(results.begin(), results.end(), identity, combine);
}

/// The same for bins from 0. A term of -1 is in none.
template <class Part, class BinOf>
std::vector<uint64_t> histogram_parts(const std::vector<Part>& parts, BinOf bin_of, int bins) {
  const std::vector<uint64_t> results =
      ask_each(parts, bins, uint64_t{0}, [&](const auto& executor, const Part& part, uint64_t* counts) {
        local::histogram(executor, part.size, bin_of(part), bins, counts);
      });
  std::vector<uint64_t> counts(bins);
  for (size_t i = 0; i < results.size(); ++i) counts[i % bins] += results[i];
  return counts;
}

template <class T, class Map, class Result, class Combine>
Result transform_reduce(const ShardedArray<T>& array, Map map, Result identity, Combine combine) {
  const auto term_of = [&](const Shard<T>& shard) { return OfElements<T, Map>{map, shard.data()}; };
  return reduce_parts(array.shards(), term_of, identity, combine);
}

template <class T, class Combine>
T reduce(const ShardedArray<T>& array, std::type_identity_t<T> identity, Combine combine) {
  return sharded::transform_reduce(array, std::identity(), identity, combine);
}

template <class T>
T sum(const ShardedArray<T>& array) {
  return sharded::reduce(array, T{}, std::plus<T>());
}

/// Of no elements it is the greatest number, and `max` the lowest.
template <class T>
T min(const ShardedArray<T>& array) {
  return sharded::reduce(array, std::numeric_limits<T>::max(), [] CLEW_HD(T a, T b) { return b < a ? b : a; });
}

template <class T>
T max(const ShardedArray<T>& array) {
  return sharded::reduce(array, std::numeric_limits<T>::lowest(), [] CLEW_HD(T a, T b) { return a < b ? b : a; });
}

template <class T, class Test>
uint64_t count_if(const ShardedArray<T>& array, Test test) {
  const auto one_if = [=] CLEW_HD(const T& value) -> uint64_t { return test(value) ? 1 : 0; };
  return sharded::transform_reduce(array, one_if, uint64_t{0}, std::plus<uint64_t>());
}

template <class T>
uint64_t count(const ShardedArray<T>& array, std::type_identity_t<T> wanted) {
  return sharded::count_if(array, [=] CLEW_HD(const T& value) { return value == wanted; });
}

template <class T>
struct EvenBins {
  int bins;
  T lower;
  T upper;

  CLEW_HD int operator()(T value) const {
    if (!(value >= lower && value < upper)) return -1;
    if constexpr (std::is_integral_v<T>) {
      const auto above_lower = [this](T number) {
        return static_cast<uint64_t>(number) - static_cast<uint64_t>(lower);
      };
      return static_cast<int>(static_cast<__uint128_t>(above_lower(value)) * bins / above_lower(upper));
    } else {
      const auto bin = static_cast<int>((double{value} - lower) / (double{upper} - lower) * bins);
      return bin < bins ? bin : bins - 1;
    }
  }
};

/// Equal bins from `lower` to below `upper`. Other values are not counted.
template <class T>
std::vector<uint64_t> histogram_even(const ShardedArray<T>& array, int bins, std::type_identity_t<T> lower,
                                     std::type_identity_t<T> upper) {
  if (bins < 1 || !(lower < upper))
    throw std::invalid_argument("a histogram needs a bin, and a range that is not empty");
  const auto bin_of = [&](const Shard<T>& shard) {
    return OfElements<T, EvenBins<T>>{{bins, lower, upper}, shard.data()};
  };
  return histogram_parts(array.shards(), bin_of, bins);
}

}  // namespace clew::sharded
