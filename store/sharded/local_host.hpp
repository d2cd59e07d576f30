// What the algorithms do with one shard on the host. local_gpu.cuh has the twins. Results go to the place's memory, so
// that all places can be started before any is asked.
#pragma once

#include <mutex>
#include <numeric>

#include "store/base/cpu_executor.hpp"

namespace clew::sharded::local {

template <class T, class Term, class Combine>
void reduce(const CpuExecutor& executor, size_t size, Term term, T identity, Combine combine, T* result) {
  constexpr size_t length = size_t{1} << 16;
  std::vector<T> parts(divide_up(size, length), identity);
  const auto reduce_range = [&](size_t begin, size_t end) {
    T part = identity;
    for (size_t i = begin; i < end; ++i) part = combine(part, term(i));
    parts[begin / length] = part;
  };
  executor.for_ranges(size, reduce_range, length);
  *result = std::accumulate(parts.begin(), parts.end(), identity, combine);
}

template <class BinOf>
void histogram(const CpuExecutor& executor, size_t size, BinOf bin_of, int bins, uint64_t* counts) {
  std::ranges::copy(executor.histogram(size, bins, bin_of), counts);
}

template <class T, class Keep>
void keep_if(const CpuExecutor& /*executor*/, T* values, size_t size, Keep keep, size_t* kept) {
  *kept = std::remove_if(values, values + size, [&](const T& value) { return !keep(value); }) - values;
}

template <class T>
void unique(const CpuExecutor& /*executor*/, T* values, size_t size, size_t* kept) {
  *kept = std::unique(values, values + size) - values;
}

/// The first stays.
template <class T, class Subtract>
void subtract_left(const CpuExecutor& /*executor*/, T* values, size_t size, Subtract subtract) {
  std::adjacent_difference(values, values + size, values, subtract);
}

}  // namespace clew::sharded::local
