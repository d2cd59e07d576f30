#include "tests/unit/sharded/caller_stream.hpp"

#include "tests/unit/sharded/algorithms.hpp"
#include "tests/unit/sharded/layouts.hpp"

namespace clew::test {
namespace {

TEST_CASE("fork_from and join_into order an array with a caller's stream, and the host does not wait", "[gpu]") {
  require_gpu();
  constexpr size_t size = 1'000'000;
  CallerStream caller;
  const Array array = Array::allocate_contiguous(sharded::lay_out_evenly(gpu_places(), size));
  const Array callers_view = Array::adopt_contiguous({array.shards().front().room.memory(), size},
                                                     {{sharded::gpu_place(caller.stream()), 0, size}});
  const auto negate_in_shards = [&] {
    array.fork_from(caller.stream());
    negate_into(array, array);
    array.join_into(caller.stream());
  };
  fill_with(callers_view, 1);
  negate_in_shards();
  REQUIRE(summarise(callers_view).sum == -int64_t{size});

  caller.hold();  // A call that waited would never return.
  fill_with(callers_view, 7);
  negate_in_shards();
  caller.release();
  CHECK((callers_view.to_host() == Values(size, -7)));

  caller.capture_and_launch(negate_in_shards, 3);
  CHECK((callers_view.to_host() == Values(size, 7)));
}

}  // namespace
}  // namespace clew::test
