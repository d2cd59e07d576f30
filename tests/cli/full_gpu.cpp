// Stands in for the CUDA runtime on a machine whose GPU has no memory left. The linker routes clew's calls here.

#include <cuda_runtime_api.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, readability-named-parameter)
extern "C" {

cudaError_t __wrap_cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t __wrap_cudaFuncGetAttributes(cudaFuncAttributes*, const void*) { return cudaSuccess; }
cudaError_t __wrap_cudaGetDevice(int*) { return cudaSuccess; }
cudaError_t __wrap_cudaMemGetInfo(size_t* free, size_t*) {
  *free = size_t{1} << 30;  // Another program takes it before clew does.
  return cudaSuccess;
}
cudaError_t __wrap_cudaDeviceGetAttribute(int*, cudaDeviceAttr, int) { return cudaSuccess; }
cudaError_t __wrap_cudaStreamCreateWithFlags(cudaStream_t*, unsigned) { return cudaSuccess; }
cudaError_t __wrap_cudaMemPoolCreate(cudaMemPool_t*, const cudaMemPoolProps*) { return cudaSuccess; }
cudaError_t __wrap_cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return cudaSuccess; }

cudaError_t __wrap_cudaMallocFromPoolAsync(void**, size_t, cudaMemPool_t, cudaStream_t) {
  return cudaErrorMemoryAllocation;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, readability-named-parameter)
