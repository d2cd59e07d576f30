// Matches that are very long or very wide, and searches that would not end. The oracle is too slow for these.

#include <catch2/catch.hpp>
#include <random>

#include "matcher/check.hpp"
#include "matcher/patterns.hpp"
#include "store/trace/trace_builder.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/thread_team.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

class Subject {
 public:
  Subject(TraceBuilder builder, const EngineOptions& options, uint32_t ranks) : trace_(std::move(builder).finish()) {
    if (ranks == 1) {
      engine_ = make_engine(trace_, options);
    } else {
      engine_ = team_.emplace(ranks, trace_.data()).leader().make_engine(trace_, options);
    }
  }

  uint64_t count(const std::string& chain) const { return engine_->count(*compile(chain).chain()); }
  Verdict verdict(const std::string& text) const { return check(*engine_, compile(text).expectations().front()); }

  size_t size_of_first_match(const std::string& chain) const {
    size_t size = 0;
    engine_->list(*compile(chain).chain(), 1, [&](const MatchBatch& batch) { size += batch.matches.front().size; });
    return size;
  }

 private:
  Patterns compile(const std::string& text) const { return {{"test", text}, SourceForm::CommandLine, trace_}; }

  Trace trace_;
  std::optional<ThreadTeam> team_;
  std::unique_ptr<Engine> engine_;
};

void add(TraceBuilder& trace, int64_t pid, Kind kind, MessageId message) {
  trace.add({{pid}, kind});
  trace.join(message);
}

void check_long_route(const EngineOptions& options, uint32_t ranks = 1, uint32_t hops = 500'000) {
  TraceBuilder trace;
  trace.add({{0}, Kind::User, trace.text("begin")});
  for (uint32_t hop = 0; hop < hops; ++hop) {
    const MessageId message = trace.new_message();
    add(trace, hop % 7, Kind::Send, message);
    add(trace, (hop + 1) % 7, Kind::Receive, message);
  }
  trace.add({{hops % 7}, Kind::User, trace.text("end")});
  const Subject route(std::move(trace), options, ranks);
  CHECK(route.count("(W @ R)+ end") == hops);
  CHECK(route.count("(W @ R)+ begin") == 0);
  CHECK(route.size_of_first_match("(W @ R)+ end") == 2 * hops + 1);
  CHECK(route.count("begin {n = 0;} (W @ R {n = n + 1;})+ end {assert n == " + std::to_string(hops) + ";}") == 1);
  CHECK(route.verdict("expect every _ in begin? (W @ R)+ end;").passed);
}

/// Routes of all lengths. Other processes send into them, as in a reduction, and each ends well or badly.
void check_merging_routes(EngineOptions options) {
  constexpr int64_t ring = 5;
  TraceBuilder trace;
  std::minstd_rand random(1);
  uint64_t ending_well = 0;
  int64_t at = 0;
  for (int route = 0; route < 200; ++route) {
    uint64_t sends = 0;
    for (uint64_t hops = 1 + random() % (2U << random() % 13); hops != 0; --hops, ++sends) {
      const MessageId message = trace.new_message();
      add(trace, at, Kind::Send, message);
      if (random() % 50 == 0) {
        add(trace, ring, Kind::Send, message);
        ++sends;
      }
      at = (at + 1 + static_cast<int64_t>(random() % (ring - 1))) % ring;
      add(trace, at, Kind::Receive, message);
    }
    const bool well = random() % 2 == 0;
    trace.add({{at}, Kind::User, trace.text(well ? "well" : "badly")});
    ending_well += well ? sends : 0;
  }
  options.budget = 1;  // No search has to run.
  const Subject routes(std::move(trace), options, 1);
  CHECK(routes.count("(W @ R)+ well") == ending_well);
}

void check_long_run(const EngineOptions& options, uint32_t ranks = 1, uint32_t sends = 300'000) {
  TraceBuilder trace;
  trace.add({{0}, Kind::User, trace.text("begin")});
  for (uint32_t send = 0; send < sends; ++send) {
    const MessageId message = trace.new_message();
    add(trace, 0, Kind::Send, message);
    add(trace, 1, Kind::Receive, message);
  }
  trace.add({{1}, Kind::User, trace.text("end")});
  const Subject run(std::move(trace), options, ranks);
  CHECK(run.count("R+ end") == sends);
  CHECK(run.count("(W | W W)+ end") == 0);
  CHECK(run.count("(R | R R)+ end") == sends);
  CHECK(run.size_of_first_match("begin (W <: @ R :>)+") == 2 * sends + 1);
}

void check_wide_multicast(const EngineOptions& options, uint32_t ranks = 1) {
  constexpr int64_t width = 10'000;
  TraceBuilder trace;
  const MessageId broadcast = trace.new_message();
  const MessageId barrier = trace.new_message();
  for (int64_t pid = 0; pid <= width; ++pid) {
    add(trace, pid, pid == 0 ? Kind::Multicast : Kind::Receive, broadcast);
    add(trace, pid, Kind::Multicast, barrier);
    add(trace, pid, Kind::Receive, barrier);
    if (pid != width) trace.add({{pid}, Kind::User});
  }
  const Subject wide(std::move(trace), options, ranks);
  CHECK(wide.count("M @ R") == width + 2);
  CHECK(wide.count("M @ R U") == 0);
  CHECK(wide.count("M @? R !(_)") == width + 1);
  CHECK(wide.count("M @ R M @ R") == 1);
  CHECK(wide.count("M[index == 0] {n = fanout(M);} @ R {assert pid(R) <= n;}") == 1);
  CHECK(wide.size_of_first_match("M @ R M @ R") == 3 * width + 2);
  CHECK(wide.verdict("expect every R in M @ R;").passed);
}

void check_budget(EngineOptions options, uint32_t ranks = 1) {
  options.budget = 100'000;
  TraceBuilder trace;
  trace.add({{3}, Kind::Receive});
  for (int event = 0; event < 64; ++event) trace.add({{3}, Kind::User});
  const Subject small(std::move(trace), options, ranks);
  const std::string costly = "ch doubling = R {n = 0;} (U {n = n + 1;} | U {n = n + 2;})+ {assert n < 0;};";
  CHECK_THROWS_AS(small.count(costly), LimitError);
  CHECK_THROWS_WITH(small.count(costly), Contains("'doubling'") && Contains("[3, 0]") && Contains("100000 steps"));
  CHECK(small.count("R U+") == 1);
}

}  // namespace

TEST_CASE("a match may be a million events long", "[large]") {
  const EngineOptions options{.choice = EngineChoice::Cpu, .sweep = GENERATE(true, false)};
  check_long_route(options);
  check_long_run(options);
}

TEST_CASE("routes may merge, and end anywhere", "[threads]") { check_merging_routes({.choice = EngineChoice::Cpu}); }

TEST_CASE("routes may merge on the GPU", "[gpu]") {
  require_gpu();
  check_merging_routes({.choice = EngineChoice::Cuda});
  check_merging_routes({.choice = EngineChoice::Cuda, .gpus = {.devices = {{0}, {0}}}});
}

TEST_CASE("a multicast may be 10,000 receivers wide") {
  check_wide_multicast({.choice = EngineChoice::Cpu, .sweep = GENERATE(true, false)});
}

TEST_CASE("a bundle leaves a multicast to the backtracker, also at the end of the trace") {
  TraceBuilder trace;
  for (const Kind kind : {Kind::Send, Kind::Multicast}) {
    const MessageId message = trace.new_message();
    add(trace, 2, kind, message);
    for (int64_t pid = 0; pid < (kind == Kind::Send ? 1 : 2); ++pid) {
      add(trace, pid, Kind::Receive, message);
      for (int event = 0; event < 3; ++event) trace.add({{pid}, Kind::User});
    }
  }
  const Subject mixed(std::move(trace), {.choice = EngineChoice::Cpu, .lockstep = false}, 1);
  CHECK(mixed.count("a: _ @ R U U b: U {assert pid(b) < pid(a);} wrt [W, M, R, U]") == 2);
  CHECK(mixed.count("a: _ !(@ b: R {assert pid(b) < pid(a);}) {assert pid(a) == 2;}") == 0);
}

TEST_CASE("a search past its budget names the chain and the event") { check_budget({.choice = EngineChoice::Cpu}); }

TEST_CASE("ranks take long matches and wide multicasts, and keep to the budget") {
  // So small a budget is passed by work that grows with the square of the trace.
  const EngineOptions options{.choice = EngineChoice::Cpu, .budget = 1'000'000, .sweep = GENERATE(true, false)};
  check_long_route(options, 2, 30'000);
  check_long_run(options, 2, 30'000);
  check_wide_multicast(options, 3);
  check_budget(options, 3);
}

TEST_CASE("a match may be a million events long on the GPU", "[gpu][long]") {
  require_gpu();
  check_long_route({.choice = EngineChoice::Cuda});
  check_long_run({.choice = EngineChoice::Cuda});
}

TEST_CASE("the GPU takes wide multicasts, and keeps to the budget", "[gpu]") {
  require_gpu();
  check_wide_multicast({.choice = EngineChoice::Cuda});
  check_wide_multicast({.choice = EngineChoice::Cuda, .sweep = false});
  check_budget({.choice = EngineChoice::Cuda});
}

}  // namespace clew::test
