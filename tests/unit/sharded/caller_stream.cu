#include <thread>

#include "store/base/cuda_executor.cuh"
#include "tests/unit/sharded/caller_stream.hpp"

namespace clew::test {

CallerStream::CallerStream() {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  stream_ = {stream, cudaStreamDestroy};
}

void CallerStream::hold() {
  const cudaHostFn_t wait = [](void* released) {
    while (!*static_cast<std::atomic<bool>*>(released)) std::this_thread::yield();
  };
  check_cuda(cudaLaunchHostFunc(stream_.get(), wait, &released_));
}

void CallerStream::capture_and_launch(const std::function<void()>& work, unsigned times) const {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check_cuda(cudaStreamBeginCapture(stream_.get(), cudaStreamCaptureModeGlobal));
  work();
  check_cuda(cudaStreamEndCapture(stream_.get(), &graph));
  check_cuda(cudaGraphInstantiate(&executable, graph));
  for (unsigned time = 0; time < times; ++time) check_cuda(cudaGraphLaunch(executable, stream_.get()));
  check_cuda(cudaStreamSynchronize(stream_.get()));
  check_cuda(cudaGraphExecDestroy(executable));
  check_cuda(cudaGraphDestroy(graph));
}

}  // namespace clew::test
