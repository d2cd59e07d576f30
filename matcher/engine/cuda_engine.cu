#include "matcher/engine/engines.hpp"
#include "matcher/engine/executor_engine.hpp"
#include "store/sharded/sharded_executor.cuh"

namespace clew {

std::unique_ptr<Engine> make_cuda_engine(const Trace& trace, const EngineOptions& options) {
  using sharded::ShardedExecutor;
  // The CPU reads the host's memory faster than a GPU does. So auto leaves it a trace that does not fit.
  sharded::GpuChoice gpus = options.gpus;
  gpus.columns_may_spill = options.choice == EngineChoice::Cuda;
  // Enough for a memo of three rows and two bitmaps, and for the scratch memory of a sort.
  gpus.reserve = trace.event_count() + (uint64_t{8} << 20);
  const engine::Site site(ShardedExecutor(gpus), trace);
  return std::make_unique<engine::ExecutorEngine<ShardedExecutor>>("cuda", site, options);
}

}  // namespace clew
