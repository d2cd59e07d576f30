#include "store/sharded/sharded_executor.cuh"
#include "store/trace/merge.hpp"
#include "store/trace/resident_members.hpp"

namespace clew {

using sharded::ShardedExecutor;

template <>
class OperationMark<ShardedExecutor> : OperationMark<CudaExecutor> {
 public:
  using OperationMark<CudaExecutor>::OperationMark;
};

template class Resident<ShardedExecutor>;

// Merging writes all over its columns, so in the host's memory it is better left to the CPU.

void merge_on_gpu(Runs& runs, TraceData& data) {
  merge_with(ShardedExecutor({}, sharded::Use::OnlyGpu), runs, false, data);
}

std::vector<PackedColumn> pack_on_gpu(const TraceData& data) { return pack_with(ShardedExecutor(), data); }

}  // namespace clew
