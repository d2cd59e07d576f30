// A CudaExecutor whose arrays are contiguous sharded ones, and whose steps run on all places, each on its stretch of
// the indexes. Each step forks from the first place and joins it again, so steps still run in the order of the calls.
#pragma once

#include "store/sharded/bit_kernels.cuh"
#include "store/sharded/gpu_room.hpp"
#include "store/sharded/reduce.hpp"
#include "store/sharded/scan.hpp"

namespace clew::sharded {

class ShardedExecutor : public CudaExecutor {
 public:
  explicit ShardedExecutor(const GpuChoice& choice = {}, Use use = Use::Work);

  /// The same places and room, for a trace's columns.
  ShardedExecutor for_columns() const;
  MemoryPeaks memory_peaks() const { return room_->peaks(); }

  size_t worker_count() const { return worker_count_; }

  template <class Step>
  void for_each(size_t size, Step step) const {
    spread(size, [&](const CudaExecutor& place, const Stretch& part) {
      place.for_each(part.size, FromOffset<Step>{step, part.offset});
    });
  }

  template <class Step>
  void run_workers(size_t size, Step step) const {
    spread(size, [&](const CudaExecutor& place, const Stretch& part) {
      place.run_workers(part.size, FromOffset<Step>{step, part.offset});
    });
  }

  template <class Keep>
  void filter_bits(const Buffer<uint64_t>& words, Keep keep) const {
    clear_bits(kernels::filter_bits<Keep>, words, keep);
  }

  template <class Keep>
  void sift_bits(const Buffer<uint64_t>& words, Keep keep) const {
    clear_bits(kernels::sift_bits<Keep>, words, keep);
  }

  template <class Term>
  uint64_t sum(size_t size, Term term) const {
    const auto term_of = [&](const Stretch& part) { return FromOffset<Term>{term, part.offset}; };
    const uint64_t total = reduce_parts(fork(size), term_of, uint64_t{0}, std::plus<uint64_t>());
    throw_if_interrupted();
    return total;
  }

  template <class BinOf>
  std::vector<uint64_t> histogram(size_t size, int bins, BinOf bin_of) const {
    const auto bins_of = [&](const Stretch& part) { return FromOffset<BinOf>{bin_of, part.offset}; };
    return histogram_parts(fork(size), bins_of, bins);
  }

  template <class T, class Combine>
  void inclusive_scan(const Buffer<T>& values, Combine combine) const {
    sharded::inclusive_scan(ShardedArray<T>::adopt_contiguous(values, fork(values.size())), combine);
    join();
  }

  template <class T>
  void prefix_sum(const Buffer<T>& values) const {
    inclusive_scan(values, std::plus<T>());
  }

  /// The first place sorts the whole range.
  template <class T>
  void stable_sort(Buffer<uint32_t>& keys, Buffer<T>& values, uint32_t largest_key = UINT32_MAX) const {
    const DeviceScope scope(GpuPlace::of(*places_.front()).device);
    CudaExecutor::stable_sort(keys, values, largest_key);
  }

 private:
  ShardedExecutor(PlaceGroup places, const GpuChoice& choice, Use use);

  void allocate_for(Use use);

  /// Lets all places follow the first, and divides the indexes among them.
  std::vector<Stretch> fork(size_t size) const;
  void join() const;

  template <class Launch>
  void spread(size_t size, Launch launch) const {
    for (const Stretch& part : fork(size)) {
      if (part.size == 0) continue;
      const GpuPlace& place = GpuPlace::of(*part.place);
      const DeviceScope scope(place.device);
      launch(place.executor, part);
    }
    join();
  }

  template <class Kernel, class Keep>
  void clear_bits(Kernel* kernel, const Buffer<uint64_t>& words, Keep keep) const {
    spread(words.size(), [&](const CudaExecutor& place, const Stretch& part) {
      kernel<<<place.blocks_for(part.size), kernels::block_size, 0, place.stream()>>>(words.data(), part.offset,
                                                                                      part.offset + part.size, keep);
      check_cuda(cudaGetLastError());
    });
  }

  PlaceGroup places_;
  std::shared_ptr<GpuRoom> room_;
  Use column_use_;
  size_t worker_count_ = 0;
};

}  // namespace clew::sharded
