#include "cli/report/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/report/diagnosis_words.hpp"
#include "cli/report/event_json.hpp"
#include "cli/report/terminal.hpp"
#include "store/formats/json_text.hpp"

namespace clew::cli {
namespace {

std::string diagnosed_json(const Trace& trace, const diagnose::Finding& finding) {
  constexpr size_t most_events = 100;
  std::string events;
  const std::vector<EventId> all = diagnose::events_of(trace, finding);
  for (const EventId event : std::span(all).first(std::min(all.size(), most_events))) {
    if (!events.empty()) events += ',';
    append_place(events, trace.outline().place(event));
  }
  std::vector<std::string> sites = diagnose::sites_of(trace, finding);
  for (std::string& site : sites) site = json_text(site);
  std::vector<int64_t> pids;
  for (const diagnose::Party& party : finding.everyone()) pids.push_back(party.pid.value);
  std::ranges::sort(pids);
  pids.erase(std::ranges::unique(pids).begin(), pids.end());
  return fmt::format(
      R"({{"rule":"{}","severity":"{}","message":{},"events":[{}],"pids":[{}],"sites":[{}],"count":{},"chain":{}}})"
      "\n",
      finding.rule(), severity_name(finding.severity()), json_text(diagnosed_message(trace, finding)), events,
      fmt::join(pids, ","), fmt::join(sites, ","), finding.count,
      finding.chain.empty() ? "null" : json_text(finding.chain));
}

std::string diagnosed_text(const Trace& trace, const diagnose::Finding& finding, const Palette& palette) {
  constexpr size_t most_parties = 8;
  const Severity severity = finding.severity();
  const std::string label = fmt::format("{}:", severity_name(severity));
  std::string text = fmt::format("{} {} [{}]\n",
                                 severity == Severity::Error     ? palette.error(label)
                                 : severity == Severity::Warning ? palette.warning(label)
                                                                 : palette.bold(label),
                                 printable(diagnosed_message(trace, finding)), finding.rule());
  std::vector<diagnose::Party> parties = finding.everyone();
  std::erase_if(parties, [](const diagnose::Party& party) { return !party.event && party.call == nullptr; });
  // A note's message has its events.
  if (severity == Severity::Note) parties.clear();
  for (size_t i = 0; i < std::min(parties.size(), most_parties); ++i)
    text += "    " + party_line(trace, parties[i]) + '\n';
  if (parties.size() > most_parties)
    text += fmt::format("    ... and {} more\n", grouped(parties.size() - most_parties));
  if (!finding.chain.empty()) text += palette.dim("    chain: " + printable(finding.chain)) + '\n';
  return text + '\n';
}

}  // namespace

bool print_diagnosis(const Trace& trace, const DiagnosisOptions& options, ranks::Leader* leader) {
  constexpr uint64_t default_findings = 3;
  const diagnose::Diagnosis diagnosis = diagnose::diagnose(trace, options.silences, leader);
  const uint64_t limit = options.limit.value_or(options.json ? UINT64_MAX : default_findings);
  const Palette palette(stdout);
  std::map<std::string_view, uint64_t> by_rule;
  for (const diagnose::Finding& finding : diagnosis.findings) {
    if (++by_rule[finding.rule()] > limit) continue;
    fmt::print("{}", options.json ? diagnosed_json(trace, finding) : diagnosed_text(trace, finding, palette));
  }
  const size_t errors = diagnosis.count(Severity::Error);
  if (options.json) return errors != 0;
  for (const auto& [rule, count] : by_rule) {
    if (count <= limit) continue;
    fmt::print("{}\n", palette.dim(fmt::format("and {} more of {}; --limit N shows N of each rule",
                                               grouped(count - limit), rule)));
  }
  fmt::print("{}, {}, {}{}\n", counted(errors, "error"), counted(diagnosis.count(Severity::Warning), "warning"),
             counted(diagnosis.count(Severity::Note), "note"),
             diagnosis.silenced == 0 ? "" : fmt::format("; {} ignored", grouped(diagnosis.silenced)));
  return errors != 0;
}

}  // namespace clew::cli
