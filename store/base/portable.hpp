// What lets one function run on both processors.
//
// nvcc copies a `CLEW_HD` lambda through pointers that each unit has to itself, and that only making the lambda sets.
// If two CUDA units compile the same one, the linker mixes their code, and a copy calls null. Such a step must be a
// struct.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "store/base/index.hpp"

#ifdef __CUDACC__
#define CLEW_HD __host__ __device__
/// For a long function with many callers, each of which nvcc would give a copy.
#define CLEW_OUTLINED CLEW_HD __noinline__
#else
#define CLEW_HD
#define CLEW_OUTLINED
#endif
#define CLEW_INLINE CLEW_HD inline __attribute__((always_inline))

namespace clew {

CLEW_INLINE unsigned count_ones(uint64_t word) {
#ifdef __CUDA_ARCH__
  return __popcll(word);
#else
  return std::popcount(word);
#endif
}

/// `word` must not be 0.
CLEW_INLINE unsigned lowest_one(uint64_t word) {
#ifdef __CUDA_ARCH__
  return __ffsll(word) - 1;
#else
  return __builtin_ctzll(word);
#endif
}

/// `word` must not be 0.
CLEW_INLINE unsigned floor_log2(uint64_t word) {
#ifdef __CUDA_ARCH__
  return 63 - __clzll(word);
#else
  return 63 - __builtin_clzll(word);
#endif
}

// Words that the workers of one step share, also on several GPUs. The end of the step is the only ordering that callers
// need.

CLEW_INLINE uint64_t shared_load(uint64_t& word) {
#ifdef __CUDA_ARCH__
  return *static_cast<volatile uint64_t*>(&word);
#else
  return std::atomic_ref(word).load(std::memory_order_relaxed);
#endif
}

/// Returns the value before.
CLEW_INLINE uint64_t shared_add(uint64_t& word, uint64_t amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd_system(reinterpret_cast<unsigned long long*>(&word), amount);
#else
  return std::atomic_ref(word).fetch_add(amount, std::memory_order_relaxed);
#endif
}

CLEW_INLINE void shared_or(uint64_t& word, uint64_t bits) {
  if ((shared_load(word) & bits) == bits) return;
#ifdef __CUDA_ARCH__
  atomicOr_system(reinterpret_cast<unsigned long long*>(&word), bits);
#else
  std::atomic_ref(word).fetch_or(bits, std::memory_order_relaxed);
#endif
}

CLEW_HD constexpr uint64_t divide_up(uint64_t amount, uint64_t unit) { return (amount + unit - 1) / unit; }

}  // namespace clew
