// The twins of local_host.hpp, with CUB.
#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_adjacent_difference.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>

#include "store/base/cuda_executor.cuh"

namespace clew::sharded::local {

/// Names the result's type, which the host cannot always ask of a lambda.
template <class T, class Term>
struct Typed {
  Term term;

  CLEW_HD T operator()(size_t index) const { return term(index); }
};

template <class T, class Term>
auto terms(Term term) {
  return thrust::make_transform_iterator(thrust::counting_iterator<size_t>(0), Typed<T, Term>{term});
}

template <class T, class Term, class Combine>
void reduce(const CudaExecutor& executor, size_t size, Term term, T identity, Combine combine, T* result) {
  executor.with_scratch([&](std::byte* scratch, size_t& bytes) {
    return cub::DeviceReduce::Reduce(scratch, bytes, terms<T>(term), result, size, combine, identity,
                                     executor.stream());
  });
}

template <class BinOf>
void histogram(const CudaExecutor& executor, size_t size, BinOf bin_of, int bins, uint64_t* counts) {
  executor.with_scratch([&](std::byte* scratch, size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, terms<int>(bin_of),
                                               reinterpret_cast<unsigned long long*>(counts), bins + 1, 0, bins,
                                               static_cast<int64_t>(size), executor.stream());
  });
}

template <class T, class Keep>
void keep_if(const CudaExecutor& executor, T* values, size_t size, Keep keep, size_t* kept) {
  executor.with_scratch([&](std::byte* scratch, size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, values, kept, static_cast<int64_t>(size), keep, executor.stream());
  });
}

template <class T>
void unique(const CudaExecutor& executor, T* values, size_t size, size_t* kept) {
  const Buffer<T> copy = executor.allocate<T>(size);  // CUB does not do this one in place.
  executor.copy(copy.data(), values, size);
  executor.with_scratch([&](std::byte* scratch, size_t& bytes) {
    return cub::DeviceSelect::Unique(scratch, bytes, copy.data(), values, kept, static_cast<int64_t>(size),
                                     executor.stream());
  });
}

template <class T, class Subtract>
void subtract_left(const CudaExecutor& executor, T* values, size_t size, Subtract subtract) {
  executor.with_scratch([&](std::byte* scratch, size_t& bytes) {
    return cub::DeviceAdjacentDifference::SubtractLeft(scratch, bytes, values, size, subtract, executor.stream());
  });
}

}  // namespace clew::sharded::local
