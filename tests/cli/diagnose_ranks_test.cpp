// diagnose, with threads for ranks. The other files' cases run on such teams too.

#include <fmt/format.h>

#include <catch2/catch.hpp>
#include <set>

#include "store/formats/trace_io.hpp"
#include "tests/cli/faults.hpp"
#include "tests/support/faulty_run.hpp"
#include "tests/support/shell.hpp"

namespace clew::test {
namespace {

TEST_CASE("ranks find what one program does, for every rule") {
  std::map<std::string, int> runs_by_rule;
  std::set<diagnose::Fault> faults;
  for (int seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    std::set<std::string_view> rules;
    const Trace trace = faulty_run(seed, 3 + seed % 7, 20 + seed);
    for (const diagnose::Finding& finding : diagnosis_by_any_team(trace).findings) {
      if (rules.insert(finding.rule()).second) ++runs_by_rule[std::string(finding.rule())];
      faults.insert(finding.fault);
    }
  }
  for (const std::string& rule : diagnose::rule_names()) {
    CAPTURE(rule);
    CHECK(runs_by_rule[rule] >= 3);
  }
  using enum diagnose::Fault;
  for (const diagnose::Fault fault : {CollectiveOperation, CollectiveRoot, CollectiveReduction, CollectiveDatatype,
                                      CollectiveSize, CollectiveTotal, CollectiveSkipped, CriticalPath, LongestChain}) {
    CAPTURE(fault);
    CHECK(faults.contains(fault));
  }
}

TEST_CASE("ranks find what one program does in a file of many blocks and more than one stretch", "[large]") {
  const unsigned seed = GENERATE(2, 3);
  const Sandbox box;
  save_trace(faulty_run(seed, 80, 40'000), box.path("run.clew"));
  const Trace trace = load_trace(box.path("run.clew"));
  CHECK(trace.event_count() > 1 << 16);
  CHECK(diagnosis_by_any_team(trace).count(Severity::Warning) > 10);
}

TEST_CASE("what crosses between ranks may fill several batches", "[large]") {
  constexpr int calls = 140'000;
  Texts processes(3);
  for (int call = 0; call < calls; ++call) {
    const std::string number = std::to_string(call);
    const std::string broadcast = fmt::format("#c{0},op=ibcast,comm=0,collective={0},bytes=", call);
    processes[0] += " M" + broadcast + "8";
    processes[1] += " R" + broadcast + "8";
    processes[2] += " R" + broadcast + (call % 1000 == 999 ? "4" : "8");
    if (call % 2 != 0) continue;
    processes[call / 2 % 2] += " W#" + number;
    processes[2] += " R#" + number + ",any_source=1";
  }
  const std::vector<diagnose::Finding> findings = diagnosis_by_any_team(trace_of(processes)).findings;
  CHECK(findings.at(0).fault == diagnose::Fault::CollectiveSize);
  CHECK(findings.at(0).count == calls / 1000);
  CHECK(findings.at(1).fault == diagnose::Fault::Race);
  CHECK(findings.at(1).count == calls / 2 - 1);
}

TEST_CASE("a race is counted on the first 64 processes, or else on all") {
  const auto cases_with_masters = [](const std::vector<size_t>& masters) {
    Texts processes(70, "U");
    int messages = 0;
    for (const size_t master : masters) {
      for (const size_t worker : {1, 2, 69}) {
        processes[worker] += " W#" + std::to_string(++messages);
        processes[master] += " R#" + std::to_string(messages) + ",any_source=1";
      }
    }
    const diagnose::Finding race = diagnosis_by_any_team(trace_of(processes)).findings.at(0);
    REQUIRE(race.rule() == "wildcard-race");
    return race.count;
  };
  CHECK(cases_with_masters({0, 63, 64}) == 4);
  CHECK(cases_with_masters({64, 65, 66}) == 6);
}

}  // namespace
}  // namespace clew::test
