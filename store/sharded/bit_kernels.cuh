// Kernels that clear the bits for which a test fails. A warp takes 32 words of those from `first` to `end`.
#pragma once

#include "store/base/bitmap.hpp"
#include "store/base/bundle.hpp"
#include "store/base/cuda_executor.cuh"

namespace clew::kernels {

/// Each lane takes the same bits of one word after another, so that `keep` reads its columns coalesced.
template <class Keep>
__global__ void filter_bits(uint64_t* words, size_t first, size_t end, const __grid_constant__ Keep keep) {
  const unsigned lane = threadIdx.x % 32;
  for (first += thread_number() - lane; first < end; first += thread_count()) {
    uint64_t own = first + lane < end ? words[first + lane] : 0;
    for (unsigned owners = __ballot_sync(whole_warp, own != 0); owners != 0; owners &= owners - 1) {
      const unsigned owner = __ffs(owners) - 1;
      const uint64_t word = __shfl_sync(whole_warp, own, owner);
      const auto bit = static_cast<Index>((first + owner) * 64 + lane);
      const bool low = (word >> lane & 1) != 0 && keep(bit);
      const bool high = (word >> (lane + 32) & 1) != 0 && keep(bit + 32);
      const uint64_t kept = __ballot_sync(whole_warp, low) | uint64_t{__ballot_sync(whole_warp, high)} << 32;
      if (lane == owner) own = kept;
    }
    if (first + lane < end) words[first + lane] = own;
  }
}

/// The set bits of a warp's words, and then whether each passed.
struct WarpList {
  static constexpr unsigned most = 32 * 64;

  uint16_t padded[most + most / 32];
  uint32_t passed[most / 32];

  /// Without the padding, lanes with full words would all write to one bank.
  __device__ uint16_t& operator[](unsigned position) { return padded[position + position / 64 * 2]; }
};

/// For a long `keep`: the warp lists its set bits first, so that few lanes idle. All its lanes call `keep` together.
template <class Keep>
__global__ void __launch_bounds__(block_size, 3)
    sift_bits(uint64_t* words, size_t first, size_t end, const __grid_constant__ Keep keep) {
  __shared__ WarpList lists[block_size / 32];
  WarpList& list = lists[threadIdx.x / 32];
  const unsigned lane = threadIdx.x % 32;
  for (first += thread_number() - lane; first < end; first += thread_count()) {
    const uint64_t own = first + lane < end ? words[first + lane] : 0;
    unsigned through = count_ones(own);
    for (unsigned distance = 1; distance < 32; distance *= 2) {
      const unsigned before = __shfl_up_sync(whole_warp, through, distance);
      if (lane >= distance) through += before;
    }
    const unsigned total = __shfl_sync(whole_warp, through, 31);
    const unsigned begin = through - count_ones(own);
    unsigned position = begin;
    for (uint64_t rest = own; rest != 0; rest &= rest - 1) list[position++] = 64 * lane + lowest_one(rest);
    __syncwarp();

    for (unsigned done = 0; done < total; done += 32 * bundle_size) {
      Bundle<Index> bits;
      const Items items = items_where([&](unsigned item) {
        position = done + 32 * item + lane;
        bits[item] = static_cast<Index>(64 * first + list[position < total ? position : 0]);
        return position < total;
      });
      const Items kept = keep(bits, items);
      for_items([&](unsigned item) {
        const unsigned passed = __ballot_sync(whole_warp, has_item(kept, item));
        if (lane == 0) list.passed[done / 32 + item] = passed;
      });
    }
    __syncwarp();

    uint64_t kept = 0;
    position = begin;
    for (uint64_t rest = own; rest != 0; rest &= rest - 1, ++position) {
      if ((list.passed[position / 32] >> position % 32 & 1) != 0) kept |= rest & (0 - rest);
    }
    if (kept != own) words[first + lane] = kept;
  }
}

}  // namespace clew::kernels
