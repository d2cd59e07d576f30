#include <cub/device/device_radix_sort.cuh>
#include <limits>
#include <string>

#include "store/base/cuda_executor.cuh"
#include "store/base/error.hpp"

namespace clew {

void check_cuda(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Otherwise the next launch would report this failure again.
  if (status == cudaErrorMemoryAllocation) throw_gpu_is_full();
  throw MachineError(std::string("the GPU failed: ") + cudaGetErrorString(status));
}

void throw_gpu_is_full() {
  throw LimitError("the GPU's memory is too small for this work; --engine cpu does not need it");
}

const volatile bool* CudaExecutor::interrupt_flag() {
  static const bool* const flag = [] {
    check_cuda(cudaHostRegister(&detail::interrupt_page, sizeof detail::interrupt_page,
                                cudaHostRegisterPortable | cudaHostRegisterMapped));
    bool* mapped = nullptr;
    check_cuda(cudaHostGetDevicePointer(&mapped, &detail::interrupt_page.flag, 0));
    return mapped;
  }();
  return flag;
}

CudaExecutor::CudaExecutor(std::optional<cudaStream_t> given, std::shared_ptr<MemoryAccount> account)
    : account_(std::move(account)) {
  int device = 0;
  int multiprocessors = 0;
  check_cuda(cudaGetDevice(&device));
  check_cuda(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
  multiprocessors_ = multiprocessors;

  if (given) {
    stream_ = {*given, [](cudaStream_t /*borrowed*/) {}};
  } else {
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    stream_ = {stream, cudaStreamDestroy};
  }

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  cudaMemPool_t pool = nullptr;
  check_cuda(cudaMemPoolCreate(&pool, &properties));
  pool_ = {pool, cudaMemPoolDestroy};
  // Getting memory from the driver takes longer than most chains, so the pool keeps what it has.
  uint64_t kept = std::numeric_limits<uint64_t>::max();
  check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
}

std::shared_ptr<std::byte> CudaExecutor::allocate_bytes(size_t size, Updates updates) const {
  if (size == 0) return nullptr;
  if (allocator_) return allocator_(size, updates);
  return ChargedMemory::make(account_, size, [&]() -> std::shared_ptr<std::byte> {
    std::byte* memory = nullptr;
    check_cuda(cudaMallocFromPoolAsync(&memory, size, pool_.get(), stream()));
    return {memory, [pool = pool_, stream = stream_](std::byte* owned) { cudaFreeAsync(owned, stream.get()); }};
  });
}

void CudaExecutor::copy_bytes(std::byte* to, const std::byte* from, size_t size) const {
  // The driver may crash on a copy that spans pages of both the host and a GPU.
  const auto rest_of_page = [](const std::byte* at) {
    return usual_page_bytes - reinterpret_cast<uintptr_t>(at) % usual_page_bytes;
  };
  for (size_t done = 0; done < size;) {
    const size_t piece = std::min({size - done, rest_of_page(to + done), rest_of_page(from + done)});
    check_cuda(cudaMemcpyAsync(to + done, from + done, piece, cudaMemcpyDefault, stream()));
    done += piece;
  }
}

template <class T>
void CudaExecutor::prefix_sum(const Buffer<T>& values) const {
  inclusive_scan(values, cuda::std::plus<T>());
}

template <class T>
void CudaExecutor::stable_sort(Buffer<uint32_t>& keys, Buffer<T>& values, uint32_t largest_key) const {
  if (keys.empty()) return;
  const Buffer<uint32_t> spare_keys = allocate<uint32_t>(keys.size());
  const Buffer<T> spare_values = allocate<T>(keys.size());
  cub::DoubleBuffer<uint32_t> key_pair(keys.data(), spare_keys.data());
  cub::DoubleBuffer<T> value_pair(values.data(), spare_values.data());
  const auto size = static_cast<Index>(keys.size());
  const auto key_bits = static_cast<int>(floor_log2(largest_key | 1) + 1);
  with_scratch([&](std::byte* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, key_pair, value_pair, size, 0, key_bits, stream());
  });
  if (key_pair.Current() != keys.data()) keys = spare_keys;
  if (value_pair.Current() != values.data()) values = spare_values;
}

template void CudaExecutor::prefix_sum(const Buffer<uint32_t>&) const;
template void CudaExecutor::stable_sort(Buffer<uint32_t>&, Buffer<uint32_t>&, uint32_t) const;
#ifdef CLEW_WIDE
template void CudaExecutor::prefix_sum(const Buffer<Index>&) const;
template void CudaExecutor::stable_sort(Buffer<uint32_t>&, Buffer<Index>&, uint32_t) const;
#endif

}  // namespace clew
