// A small trace behind more than 2^32 idle events must give the answers that it gives behind three.

#include <sys/mman.h>

#include <catch2/catch.hpp>

#include "matcher/check.hpp"
#include "matcher/patterns.hpp"
#include "store/formats/halo.hpp"

namespace clew::test {
namespace {

/// Pages that are never written take no memory.
template <class T>
Buffer<T> zeros(size_t size) {
  const size_t bytes = size * sizeof(T);
  auto* const memory = static_cast<std::byte*>(
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  REQUIRE(memory != MAP_FAILED);
  madvise(memory, bytes, MADV_HUGEPAGE);
  return {{memory, [bytes](std::byte* mapped) { munmap(mapped, bytes); }}, size};
}

/// Three processes of user events come first.
Trace behind_idle_events(const Trace& small, uint32_t idle_each) {
  constexpr int64_t idle = 3;
  const EventNumber shift = EventNumber{idle_each} * idle;
  TraceData data = small.data();
  data.classes.insert(data.classes.begin(), {Kind::User, Linkage::None, {}, {}, {}});
  for (Process& process : data.processes) {
    process = {{process.pid.value + idle}, process.rank, {process.first.value + shift}, process.event_count};
  }
  for (int64_t pid = idle; pid-- > 0;) {
    data.processes.insert(data.processes.begin(),
                          {{pid}, absent, {static_cast<EventNumber>(pid) * idle_each}, idle_each});
  }
  data.class_ids = {zeros<std::byte>(data.event_count()), 1};
  data.links = zeros<EventNumber>(data.event_count());
  for (EventId event{0}; event.value < small.event_count(); ++event.value) {
    data.class_ids.view().set(shift + event.value, small.view().class_id(event).value + 1);
    data.links[shift + event.value] = shift + small.view().partner(event).value;
  }
  return Trace(std::move(data));
}

std::vector<std::string> answers(const Trace& trace, const EngineOptions& options) {
  const Patterns patterns({"test", R"(
    ch hops = W @ R W @ R;
    ch route = (W @ R)+ R;
    ch trip = <: W @ R R :> R wrt [W_north, R];
    ch looping = a: W @ R+ b: W {assert pid(b) > pid(a) && index(b) % 2 == 0;};
    ch filtered = W_south {x = index(W);} R_north {assert index(R) - x < 4;} wrt [W_south, R_north];
    expect every W_east starts hops; expect every R_west in looping; expect paired(W_north, R_east) per pid;
  )"},
                          SourceForm::File, trace);
  const std::unique_ptr<Engine> engine = make_engine(trace, options);
  std::vector<std::string> lines;
  for (const char* name : {"hops", "route", "trip", "looping", "filtered"}) {
    engine->list(*patterns.chain(name), UINT64_MAX, [&](const MatchBatch& batch) {
      for (const MatchBatch::Entry& match : batch.matches) {
        lines.emplace_back(name);
        for (const EventId event : batch.events(match)) lines.back() += place_text(trace.outline(), event);
      }
    });
    REQUIRE(lines.back().starts_with(name));
  }
  NamedMatches matches(*engine);
  for (const Expectation& expectation : patterns.expectations()) {
    const Verdict verdict = check(matches, expectation);
    lines.push_back(std::to_string(verdict.checked) + " checked, at fault " + std::to_string(verdict.violations.count));
    for (const EventId event : verdict.violations.first) lines.back() += place_text(trace.outline(), event);
  }
  return lines;
}

TEST_CASE("events past number 2^32 are matched like any others", "[large]") {
  const Trace small = generate_halo(16, 4'096);
  const Trace wide = behind_idle_events(small, 1'431'655'000);  // So the small trace straddles 2^32.
  REQUIRE(wide.event_count() > UINT32_MAX);
  const std::vector<std::string> wanted = answers(behind_idle_events(small, 1), {EngineChoice::Cpu});
  CHECK(answers(wide, {.choice = EngineChoice::Cpu}) == wanted);
  CHECK(answers(wide, {.choice = EngineChoice::Cpu, .lockstep = false}) == wanted);
}

}  // namespace
}  // namespace clew::test
