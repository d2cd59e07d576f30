#include "store/formats/halo.hpp"

#include <catch2/catch.hpp>

#include "store/trace/cycles.hpp"

namespace clew::test {
namespace {

/// Where a process's first sends go: north, south, east, west.
std::array<int64_t, 4> neighbours(const Trace& trace, uint32_t process) {
  std::array<int64_t, 4> peers{};
  for (uint32_t index = 0; index < 4; ++index) {
    const EventId event{trace.data().processes[process].first.value + index};
    peers.at(trace.view().class_id(event).value) = trace.view().peer(event);
  }
  return peers;
}

TEST_CASE("the halo trace stays the one on which counts were published") {
  const Trace trace = generate_halo(1024, 1'000'000);
  const TraceView& view = trace.view();
  REQUIRE(trace.event_count() == 999'424);
  std::vector<int64_t> classes(16);
  for (uint32_t event = 0; event < classes.size(); ++event) classes[event] = view.class_ids[event];
  CHECK(classes == std::vector<int64_t>{3, 1, 0, 2, 5, 6, 4, 7, 1, 3, 0, 2, 7, 4, 5, 6});
  CHECK(std::vector(view.links, view.links + 8) ==
        std::vector<EventNumber>{30260, 31237, 968199, 981, 968192, 30257, 31235, 979});
  CHECK(neighbours(trace, 0) == std::array<int64_t, 4>{992, 32, 1, 31});
}

TEST_CASE("the torus is as nearly square as the processes allow") {
  CHECK(neighbours(generate_halo(12, 96), 5) == std::array<int64_t, 4>{1, 9, 6, 4});
  CHECK(neighbours(generate_halo(7, 56), 0) == std::array<int64_t, 4>{0, 0, 1, 6});
}

TEST_CASE("on any number of processes a message keeps its name and makes no cycle") {
  for (uint32_t processes = 1; processes <= 12; ++processes) {
    const Trace trace = generate_halo(processes, 24 * processes + 7);
    const TraceView& view = trace.view();
    REQUIRE(trace.event_count() == 24 * processes);
    CHECK_NOTHROW(refuse_causal_cycle(view));
    for (EventId event{0}; event.value < trace.event_count(); ++event.value) {
      REQUIRE(view.class_of(event).name == view.class_of(view.partner(event)).name);
    }
  }
}

TEST_CASE("a halo trace that cannot exist is refused") {
  CHECK_THROWS_AS(generate_halo(0, 100), InputError);
  CHECK_THROWS_AS(generate_halo(4, 31), InputError);
  CHECK_THROWS_AS(generate_halo(max_processes, 100), InputError);
  CHECK_THROWS_AS(generate_halo(max_processes + 1, 100), LimitError);
  CHECK_THROWS_AS(generate_halo(1, uint64_t{max_events} + 8), LimitError);
  CHECK_THROWS_AS(generate_halo(3, UINT64_MAX), LimitError);
}

}  // namespace
}  // namespace clew::test
