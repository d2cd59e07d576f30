// Chains that a plain search would answer in the square of the trace's length. Each is timed on a trace and on one a
// tenth as long, so linear work shows as a ratio near 10. It fails if a count is not the one that the trace was built
// to give.

#include <fmt/format.h>

#include "store/base/gpu_probe.hpp"
#include "tests/bench/measure.hpp"
#include "tests/bench/shapes.hpp"

namespace clew::bench {
namespace {

constexpr unsigned rounds = 5;

struct Row {
  const char* chain;
  const char* trace;
  Trace (*generate)(uint64_t sends);
  bool all_sends_match;
};

const std::array rows{
    Row{"(W @ R)+ U", "one route", [](uint64_t sends) { return one_route(2 * sends); }, true},
    Row{"W+ R", "sends in a row", sends_in_a_row, true},
    Row{"M @ R M", "allreduces of 4,096", allreduces, true},
    Row{"(W | W W)+ U", "sends in a row", sends_in_a_row, false},
};

bool run(uint64_t sends) {
  std::vector<EngineChoice> choices{EngineChoice::Cpu};
  if (!why_no_gpu()) choices.push_back(EngineChoice::Cuda);
  fmt::print("{:14}{:22}{:8}{:>10}{:>12}{:>16}\n", "chain", "trace", "engine", "matches", "ms", "/ a tenth's");
  bool right = true;
  for (const Row& row : rows) {
    const Trace whole = row.generate(sends);
    const Trace tenth = row.generate(sends / 10);
    for (const EngineChoice choice : choices) {
      const auto on_whole = make_engine(whole, {.choice = choice});
      const auto on_tenth = make_engine(tenth, {.choice = choice});
      const std::vector<Timing> times =
          time_in_turn({clew_counter(whole, *on_whole, row.chain), clew_counter(tenth, *on_tenth, row.chain)}, rounds);
      const bool as_built = times[0].matches == (row.all_sends_match ? sends : 0);
      right = right && as_built;
      fmt::print("{:14}{:22}{:8}{:10}{:12.2f}{:16.1f}{}\n", row.chain, row.trace, on_whole->name(), times[0].matches,
                 times[0].median_ms, times[0].median_ms / times[1].median_ms, as_built ? "" : "  THE COUNT IS WRONG");
    }
  }
  return right;
}

}  // namespace
}  // namespace clew::bench

int main(int argc, char** argv) { return clew::bench::run_on_events("bench_linear", argc, argv, clew::bench::run); }
