#include "tests/unit/sharded/pretend_gpus.hpp"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string_view>
#include <utility>

namespace clew::test::pretend {
namespace {

constexpr size_t page = size_t{2} << 20;

std::map<uintptr_t, Mapping> mapped;
uintptr_t next_address = page;
int current_gpu = 0;

uintptr_t reserve(size_t bytes) { return std::exchange(next_address, next_address + (bytes / page + 2) * page); }
int owner_of(const CUmemLocation& location) {
  return location.type == CU_MEM_LOCATION_TYPE_DEVICE ? location.id : host;
}
CUresult require(bool holds) { return holds ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }

// NOLINTBEGIN(readability-named-parameter, performance-no-int-to-ptr)
CUresult granularity(size_t* bytes, const CUmemAllocationProp*, CUmemAllocationGranularity_flags) {
  *bytes = page;
  return CUDA_SUCCESS;
}

CUresult address_reserve(CUdeviceptr* first, size_t bytes, size_t, CUdeviceptr, unsigned long long) {
  *first = reserve(bytes);
  return require(bytes % page == 0);
}

CUresult create(CUmemGenericAllocationHandle* memory, size_t bytes, const CUmemAllocationProp* home,
                unsigned long long) {
  const int owner = owner_of(home->location);
  *memory = owner - host;
  return owner != host && bytes_of(owner) + bytes > gpu_bytes ? CUDA_ERROR_OUT_OF_MEMORY : require(bytes % page == 0);
}

CUresult map(CUdeviceptr first, size_t bytes, size_t, CUmemGenericAllocationHandle memory, unsigned long long) {
  return require(mapped.emplace(first, Mapping{bytes, static_cast<int>(memory) + host, {}}).second);
}

CUresult set_access(CUdeviceptr first, size_t bytes, const CUmemAccessDesc* readers, size_t count) {
  for (size_t i = 0; i < count; ++i) mapped.at(first).readers.insert(owner_of(readers[i].location));
  return require(mapped.at(first).bytes == bytes);
}

CUresult unmap(CUdeviceptr first, size_t bytes) {
  mapped.erase(mapped.lower_bound(first), mapped.lower_bound(first + bytes));
  return CUDA_SUCCESS;
}

CUresult release(CUmemGenericAllocationHandle) { return CUDA_SUCCESS; }
CUresult address_free(CUdeviceptr, size_t) { return CUDA_SUCCESS; }

template <class Function>
void* entry(Function* function) {
  return reinterpret_cast<void*>(function);
}

template <class T>
cudaError_t give(T* out, std::type_identity_t<T> value) {
  *out = value;
  return cudaSuccess;
}

}  // namespace

const std::map<uintptr_t, Mapping>& mappings() { return mapped; }

const Mapping& mapping_at(const std::byte* address) {
  const auto number = reinterpret_cast<uintptr_t>(address);
  for (const auto& [first, mapping] : mapped) {
    if (number - first < mapping.bytes) return mapping;
  }
  throw std::out_of_range("nothing is mapped there");
}

size_t bytes_of(int owner) {
  size_t bytes = 0;
  for (const auto& [first, mapping] : mapped) bytes += mapping.owner == owner ? mapping.bytes : 0;
  return bytes;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

cudaError_t __wrap_cudaGetDevice(int* gpu) { return give(gpu, current_gpu); }
cudaError_t __wrap_cudaSetDevice(int gpu) { return give(&current_gpu, gpu); }
cudaError_t __wrap_cudaGetDeviceCount(int* count) { return give(count, 3); }
cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr, int) { return give(value, 0); }
cudaError_t __wrap_cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr, int a, int b) {
  return give(value, a + b == 1 ? 1 : 0);
}
cudaError_t __wrap_cudaStreamCreateWithFlags(cudaStream_t*, unsigned) { return cudaSuccess; }
cudaError_t __wrap_cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
cudaError_t __wrap_cudaMemGetInfo(size_t* free, size_t*) { return give(free, gpu_bytes - bytes_of(current_gpu)); }
cudaError_t __wrap_cudaMemPoolCreate(cudaMemPool_t*, const cudaMemPoolProps*) { return cudaSuccess; }
cudaError_t __wrap_cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return cudaSuccess; }
cudaError_t __wrap_cudaMemPoolSetAccess(cudaMemPool_t, const cudaMemAccessDesc*, size_t) { return cudaSuccess; }
cudaError_t __wrap_cudaMemPoolTrimTo(cudaMemPool_t, size_t) { return cudaSuccess; }

cudaError_t __wrap_cudaMallocFromPoolAsync(void** memory, size_t bytes, cudaMemPool_t, cudaStream_t) {
  if (bytes_of(current_gpu) + bytes > gpu_bytes) return cudaErrorMemoryAllocation;
  const auto added = mapped.emplace(reserve(bytes), Mapping{bytes, current_gpu, {current_gpu}}).first;
  return give(memory, reinterpret_cast<void*>(added->first));
}

cudaError_t __wrap_cudaFreeAsync(void* memory, cudaStream_t) {
  mapped.erase(reinterpret_cast<uintptr_t>(memory));
  return cudaSuccess;
}

cudaError_t __wrap_cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned, unsigned long long,
                                                    cudaDriverEntryPointQueryResult*) {
  const std::map<std::string_view, void*> entries{
      {"cuMemGetAllocationGranularity", entry<decltype(cuMemGetAllocationGranularity)>(granularity)},
      {"cuMemAddressReserve", entry<decltype(cuMemAddressReserve)>(address_reserve)},
      {"cuMemCreate", entry<decltype(cuMemCreate)>(create)},
      {"cuMemMap", entry<decltype(cuMemMap)>(map)},
      {"cuMemSetAccess", entry<decltype(cuMemSetAccess)>(set_access)},
      {"cuMemUnmap", entry<decltype(cuMemUnmap)>(unmap)},
      {"cuMemRelease", entry<decltype(cuMemRelease)>(release)},
      {"cuMemAddressFree", entry<decltype(cuMemAddressFree)>(address_free)}};
  return give(function, entries.at(name));
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
// NOLINTEND(readability-named-parameter, performance-no-int-to-ptr)

}  // namespace clew::test::pretend
