// Times the debugger's passes over a whole trace beside `W @ R` listed in full. It fails if one gives a wrong answer.

#include <fmt/format.h>
#include <sys/resource.h>

#include "matcher/check.hpp"
#include "matcher/diagnose/diagnose.hpp"
#include "store/base/cpu_executor.hpp"
#include "store/formats/halo.hpp"
#include "tests/bench/measure.hpp"
#include "tests/bench/recorded_halo.hpp"

namespace clew::bench {
namespace {

constexpr uint32_t processes = 1024;
constexpr unsigned rounds = 3;

struct Row {
  std::string name;
  Counter run;
  uint64_t expected;
};

Counter errors_and_warnings(const Trace& trace) {
  return [&trace] {
    const diagnose::Diagnosis diagnosis = diagnose::diagnose(trace);
    return diagnosis.findings.size() - diagnosis.count(diagnose::Severity::Note);
  };
}

/// Gives the number of events that the match takes, or 0 if it fails.
Counter whole_match(const Trace& trace, Engine& engine, const std::string& text) {
  return [&trace, &engine, text] {
    const Verdict verdict =
        check(engine, Patterns({"benchmark", text}, SourceForm::File, trace).expectations().front());
    return verdict.passed ? verdict.checked : 0;
  };
}

/// Prints the rows' times, each also as a multiple of the first's.
bool compare(const std::vector<Row>& rows) {
  std::vector<Counter> counters;
  counters.reserve(rows.size());
  for (const Row& row : rows) counters.push_back(row.run);
  const std::vector<Timing> timings = time_in_turn(counters, rounds);
  bool right = true;
  fmt::print("{:>9} {:>9}  what\n", "ms", "/ W @ R");
  for (size_t i = 0; i < rows.size(); ++i) {
    const bool is_right = timings[i].matches == rows[i].expected;
    fmt::print("{:9.1f} {:9.1f}  {}{}\n", timings[i].median_ms, timings[i].median_ms / timings[0].median_ms,
               rows[i].name, is_right ? "" : "  THE ANSWER IS WRONG");
    right = right && is_right;
  }
  return right;
}

bool run(uint64_t events) {
  const Trace halo = generate_halo(processes, events);
  const Trace recorded = as_recorded(halo);
  const std::unique_ptr<Engine> engine = make_engine(halo, {.choice = EngineChoice::Cpu});
  const auto list_messages = [&] {
    uint64_t listed = 0;
    engine->list(*Patterns({"benchmark", "W @ R"}, SourceForm::CommandLine, halo).chain(), UINT64_MAX,
                 [&](const MatchBatch& batch) { listed += batch.matches.size(); });
    return listed;
  };
  fmt::print("{} events on {} processes, {} threads\n", halo.event_count(), processes, CpuExecutor().worker_count());
  const bool right =
      compare({{"W @ R, listed in full", list_messages, halo.event_count() / 2},
               {"a pt-chain, with its order",
                whole_match(halo, *engine, "pch Send = W @ R onall PROCS; expect < (Send{4})+ >;"), halo.event_count()},
               {"diagnose", errors_and_warnings(halo), 0},
               {"diagnose, with a recording's attributes", errors_and_warnings(recorded), 0}});
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("the process's peak memory is {:.2f} GB\n", 1024e-9 * static_cast<double>(usage.ru_maxrss));
  return right;
}

}  // namespace
}  // namespace clew::bench

int main(int argc, char** argv) { return clew::bench::run_on_events("bench_debugger", argc, argv, clew::bench::run); }
