#include "tests/cli/faults.hpp"

#include <fmt/format.h>

#include <catch2/catch.hpp>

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
  diagnose::Diagnosis alone = diagnose::diagnose(trace);
  for (const uint32_t ranks : {2, 3, 8}) {
    CAPTURE(ranks);
    ThreadTeam team(ranks, trace.data(), diagnose::take_part);
    const Trace unread(trace.data());
    REQUIRE(details_of(diagnose::diagnose(unread, {}, &team.leader())) == details_of(alone));
  }
  return alone;
}

Texts faults_in(const Trace& trace) {
  Texts lines;
  for (const diagnose::Finding& finding : diagnosis_by_any_team(trace).findings) {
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
