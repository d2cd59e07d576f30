#include "store/sharded/sharded_executor.cuh"
#include "tests/unit/store/containers.hpp"

namespace clew::test {

Containers containers_on_gpu() { return {build_store<sharded::ShardedExecutor>, next_bits<sharded::ShardedExecutor>}; }

}  // namespace clew::test
