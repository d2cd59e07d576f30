#include "tests/cli/faults.hpp"

#include <fmt/format.h>

#include <catch2/catch.hpp>
#include <future>

#include "store/base/cpu_executor.hpp"
#include "tests/support/thread_team.hpp"

namespace clew::test {
namespace {

Texts details_of(const diagnose::Diagnosis& diagnosis) {
  Texts lines;
  for (const diagnose::Finding& finding : diagnosis.findings) {
    std::string& line = lines.emplace_back(
        fmt::format("{} {} doubtful={} count={} amount={} near={} {}:", finding.rule(), static_cast<int>(finding.fault),
                    finding.doubtful, finding.count, finding.amount,
                    finding.near_miss ? static_cast<int>(finding.near_miss->difference) : -1, finding.chain));
    for (const diagnose::Party& party : finding.everyone()) {
      line += fmt::format(" ({} {} {} {} {})", party.pid.value, party.event.value_or(no_event()).value, party.amount,
                          fmt::ptr(party.call), fmt::ptr(party.awaited_in));
    }
  }
  return lines;
}

}  // namespace

diagnose::Diagnosis diagnosis_by_any_team(const Trace& trace) {
  // On a small trace, more threads would only wait for each other. The bound holds for the thread that sets it.
  const auto with_threads = [&](auto work) {
    return std::async(std::launch::async,
                      [&] {
                        CpuExecutor::bound_threads(trace.event_count() < 10'000 ? 1 : 2);
                        return work();
                      })
        .get();
  };
  diagnose::Diagnosis alone = with_threads([&] { return diagnose::diagnose(trace); });
  for (const uint32_t ranks : {2, 3, 8}) {
    CAPTURE(ranks);
    const Texts shared = with_threads([&] {
      ThreadTeam team(ranks, trace.data(), diagnose::take_part);
      return details_of(diagnose::diagnose(Trace(trace.data()), {}, &team.leader()));
    });
    REQUIRE(shared == details_of(alone));
  }
  return alone;
}

Texts faults_in(const Trace& trace, const diagnose::Diagnosis& diagnosis) {
  Texts lines;
  for (const diagnose::Finding& finding : diagnosis.findings) {
    if (finding.severity() == diagnose::Severity::Note) continue;
    std::string& line = lines.emplace_back(finding.rule());
    if (finding.severity() == diagnose::Severity::Warning) line += '?';
    for (const diagnose::Party& party : finding.everyone()) {
      line += ' ' + (party.event ? place_of(trace, *party.event) : std::to_string(party.pid.value));
    }
  }
  return lines;
}

}  // namespace clew::test
