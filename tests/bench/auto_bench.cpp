// Times `clew match --count` as a whole process with each engine, on halo files of growing size, to see how far
// `--engine auto` is behind the better one. It needs a GPU, and fails if the counts differ.

#include <fmt/format.h>

#include "tests/bench/duckdb_peer.hpp"

namespace clew::bench {
namespace {

constexpr std::array chains{"W @ R", "W @ R W @ R W @ R", "(W @ R)+ R", "a: W @ R+ b: W {assert rpid(b) == spid(a);}"};

bool run(uint64_t most_events) {
  constexpr unsigned rounds = 7;
  require_engine(EngineChoice::Cuda);
  const test::Sandbox folder;
  fmt::print("{:>11} {:>8} {:>8} {:>8} {:>12}  chain\n", "events", "cpu ms", "cuda ms", "auto ms", "auto/better");
  bool agree = true;
  for (const uint64_t events : {most_events / 10, most_events / 3, most_events}) {
    folder.run(fmt::format("clew generate halo --processes 1024 --events {} -o halo.clew", events));
    for (const char* chain : chains) {
      std::vector<Counter> counters;
      for (const char* engine : {"cpu", "cuda", "auto"}) {
        counters.push_back(
            process_counter(folder, fmt::format("clew match halo.clew --count --engine {} -e '{}'", engine, chain)));
      }
      const std::vector<Timing> times = time_in_turn(counters, rounds);
      const bool same = times[0].matches == times[1].matches && times[0].matches == times[2].matches;
      agree = agree && same;
      fmt::print("{:11} {:8.0f} {:8.0f} {:8.0f} {:12.2f}  {}{}\n", events, times[0].median_ms, times[1].median_ms,
                 times[2].median_ms, times[2].median_ms / std::min(times[0].median_ms, times[1].median_ms), chain,
                 same ? "" : "  THE COUNTS DIFFER");
      std::fflush(stdout);
    }
  }
  return agree;
}

}  // namespace
}  // namespace clew::bench

int main(int argc, char** argv) { return clew::bench::run_on_events("bench_auto", argc, argv, clew::bench::run); }
