// The GPU twin of CpuExecutor, which documents the members; ShardedExecutor adds the rest of them. Work is ordered on
// one stream and memory comes from a stream-ordered pool, so the host waits only in `download` and `on_host`.
#pragma once

#include <algorithm>
#include <cub/device/device_scan.cuh>
#include <functional>
#include <optional>
#include <vector>

#include "store/base/buffer.hpp"
#include "store/base/gpu_page.hpp"
#include "store/base/interrupt.hpp"
#include "store/base/memory_account.hpp"
#include "store/base/portable.hpp"

namespace clew {

/// Throws MachineError, or LimitError if the GPU's memory is used up.
void check_cuda(cudaError_t status);
[[noreturn]] void throw_gpu_is_full();

namespace kernels {

inline constexpr unsigned block_size = 256;
inline constexpr unsigned worker_block_size = 64;
inline constexpr unsigned whole_warp = 0xFFFFFFFF;

__device__ inline size_t thread_number() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline size_t thread_count() { return size_t{gridDim.x} * blockDim.x; }

template <class Step>
__global__ void for_each(size_t size, const __grid_constant__ Step step) {
  for (size_t i = thread_number(); i < size; i += thread_count()) step(i);
}

template <class Step>
__global__ void __launch_bounds__(worker_block_size, 16) run_workers(size_t size, const __grid_constant__ Step step) {
  if (thread_number() < size) step(thread_number());
}

}  // namespace kernels

class CudaExecutor {
 public:
  static constexpr size_t longest_run = 1;
  static constexpr size_t stretch_words = size_t{1} << 22;

  /// Without a `given` stream it makes its own. A given one must outlive the executor and its buffers.
  explicit CudaExecutor(std::optional<cudaStream_t> given = std::nullopt,
                        std::shared_ptr<MemoryAccount> account = nullptr);

  /// The flag of interrupt.hpp, where kernels can read it.
  static const volatile bool* interrupt_flag();

  cudaStream_t stream() const { return stream_.get(); }
  cudaMemPool_t pool() const { return pool_.get(); }
  unsigned multiprocessors() const { return multiprocessors_; }

  /// Between any two arrays, wherever their pages lie.
  template <class T>
  void copy(T* to, const T* from, size_t size) const {
    copy_bytes(reinterpret_cast<std::byte*>(to), reinterpret_cast<const std::byte*>(from), size * sizeof(T));
  }

  size_t worker_count() const { return size_t{multiprocessors_} * 16 * kernels::worker_block_size; }

  template <class T>
  Buffer<T> allocate(size_t size) const {
    return {allocate_bytes(size * sizeof(T), Updates::Plain), size};
  }

  template <class T>
  Buffer<T> zeroed(size_t size) const {
    const Buffer<T> buffer(allocate_bytes(size * sizeof(T), Updates::Atomic), size);
    if (size != 0) check_cuda(cudaMemsetAsync(buffer.data(), 0, size * sizeof(T), stream()));
    return buffer;
  }

  template <class T>
  Buffer<T> upload(const std::vector<T>& values) const {
    return copy_of(values.data(), values.size(), Updates::Atomic);
  }

  template <class T>
  Buffer<T> mirror(const Buffer<T>& host) const {
    return copy_of(host.data(), host.size(), Updates::Plain);
  }

  template <class T>
  Buffer<T> on_host(const Buffer<T>& buffer) const {
    const Buffer<T> host = host_buffer<T>(buffer.size());
    copy_to_host(host.data(), buffer.data(), buffer.size());
    return host;
  }

  template <class T>
  std::vector<T> download(const T* values, size_t size) const {
    std::vector<T> host(size);
    copy_to_host(host.data(), values, size);
    return host;
  }

  template <class Step>
  void for_each(size_t size, Step step) const {
    kernels::for_each<<<blocks_for(size), kernels::block_size, 0, stream()>>>(size, step);
    check_cuda(cudaGetLastError());
  }

  template <class Step>
  void run_workers(size_t size, Step step) const {
    const size_t blocks = std::max<size_t>(1, divide_up(size, kernels::worker_block_size));
    kernels::run_workers<<<blocks, kernels::worker_block_size, 0, stream()>>>(size, step);
    check_cuda(cudaGetLastError());
  }

  template <class T, class Combine>
  void inclusive_scan(const Buffer<T>& values, Combine combine) const {
    if (values.empty()) return;
    const auto size = static_cast<Index>(values.size());
    if (size != values.size()) throw std::length_error("a scan of so many values needs a wide build");
    with_scratch([&](std::byte* scratch, size_t& bytes) {
      return cub::DeviceScan::InclusiveScan(scratch, bytes, values.data(), combine, size, stream());
    });
  }

  template <class T>
  void prefix_sum(const Buffer<T>& values) const;
  template <class T>
  void stable_sort(Buffer<uint32_t>& keys, Buffer<T>& values, uint32_t largest_key = UINT32_MAX) const;

  size_t blocks_for(size_t size) const {
    return std::clamp<size_t>(divide_up(size, kernels::block_size), 1, size_t{multiprocessors_} * 32);
  }

  /// CUB's calls run twice: once to size their scratch memory, once to work.
  template <class Call>
  void with_scratch(Call call) const {
    size_t bytes = 0;
    check_cuda(call(nullptr, bytes));
    check_cuda(call(allocate_bytes(std::max<size_t>(bytes, 1), Updates::Atomic).get(), bytes));
  }

 protected:
  /// Steps may update only `zeroed` and `upload`ed arrays atomically.
  enum class Updates : uint8_t { Plain, Atomic };
  using Allocator = std::function<std::shared_ptr<std::byte>(size_t size, Updates)>;

  /// In place of the pool.
  void allocate_with(Allocator allocator) { allocator_ = std::move(allocator); }

 private:
  std::shared_ptr<std::byte> allocate_bytes(size_t size, Updates updates) const;
  void copy_bytes(std::byte* to, const std::byte* from, size_t size) const;

  /// A copy from pageable memory has read its source by the time the call returns.
  template <class T>
  Buffer<T> copy_of(const T* host, size_t size, Updates updates) const {
    const Buffer<T> buffer(allocate_bytes(size * sizeof(T), updates), size);
    copy(buffer.data(), host, size);
    return buffer;
  }

  template <class T>
  void copy_to_host(T* host, const T* values, size_t size) const {
    copy(host, values, size);
    check_cuda(cudaStreamSynchronize(stream()));
    throw_if_interrupted();
  }

  std::shared_ptr<CUstream_st> stream_;
  std::shared_ptr<CUmemPoolHandle_st> pool_;
  std::shared_ptr<MemoryAccount> account_;
  Allocator allocator_;
  unsigned multiprocessors_ = 0;
};

}  // namespace clew
