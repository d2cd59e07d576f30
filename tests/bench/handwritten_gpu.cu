#include <cub/block/block_reduce.cuh>
#include <memory>

#include "store/base/cuda_executor.cuh"
#include "tests/bench/handwritten.hpp"

namespace clew::bench {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned blocks = 8192;

template <class Chain>
__global__ void count_matches(BareColumns halo, uint64_t* total) {
  uint32_t matches = 0;
  for (Index event = blockIdx.x * threads + threadIdx.x; event < halo.events; event += blocks * threads) {
    matches += Chain::at(halo, event) ? 1 : 0;
  }
  matches = cub::BlockReduce<uint32_t, threads>().Sum(matches);
  if (threadIdx.x == 0) shared_add(*total, matches);
}

template <class T>
std::shared_ptr<T> on_gpu(const T* host, size_t size) {
  T* device = nullptr;
  check_cuda(cudaMalloc(&device, size * sizeof(T)));
  std::shared_ptr<T> owner(device, cudaFree);
  check_cuda(cudaMemcpy(device, host, size * sizeof(T), cudaMemcpyHostToDevice));
  return owner;
}

struct GpuColumns {
  std::shared_ptr<uint8_t> type;
  std::shared_ptr<Index> partner;
  std::shared_ptr<int32_t> peer;
  std::shared_ptr<uint64_t> total;
};

template <class Chain>
std::function<uint64_t()> kernel(const BareColumns& host, const GpuColumns& gpu) {
  const BareColumns halo{gpu.type.get(), gpu.partner.get(), gpu.peer.get(), host.events, host.events_each};
  return [halo, gpu] {
    uint64_t matches = 0;
    check_cuda(cudaMemset(gpu.total.get(), 0, sizeof matches));
    count_matches<Chain><<<blocks, threads>>>(halo, gpu.total.get());
    check_cuda(cudaGetLastError());
    check_cuda(cudaMemcpy(&matches, gpu.total.get(), sizeof matches, cudaMemcpyDeviceToHost));
    return matches;
  };
}

}  // namespace

HandwrittenCounters handwritten_kernels(const BareColumns& halo) {
  const uint64_t zero = 0;
  const GpuColumns gpu{on_gpu(halo.type, halo.events), on_gpu(halo.partner, halo.events),
                       on_gpu(halo.peer, halo.events), on_gpu(&zero, 1)};
  return {kernel<Delivered>(halo, gpu), kernel<ThreeHops>(halo, gpu), kernel<Atomic>(halo, gpu),
          kernel<Answered>(halo, gpu)};
}

}  // namespace clew::bench
