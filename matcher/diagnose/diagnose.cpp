#include "matcher/diagnose/diagnose.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "matcher/compile/spelling.hpp"
#include "matcher/diagnose/leftovers.hpp"
#include "matcher/diagnose/rules.hpp"
#include "store/base/error.hpp"

namespace clew::diagnose {
namespace {

/// Only the leader gets the findings.
std::vector<Finding> apply_rules(const Trace& trace, ranks::Team& team) {
  const Run run(trace, team);
  const Leftovers leftovers(run);
  Findings findings(trace);
  check_hang(run, leftovers, check_collectives(run, findings), findings);
  check_messages(run, leftovers, findings);
  check_epochs(run, findings);
  check_overlaps(run, findings);
  check_gpu_buffers(run, findings);
  check_buffering(run, findings);
  check_races(run, leftovers, findings);
  find_odd_process(run, findings);
  measure_timing(run, findings);
  return std::move(findings).sorted();
}

}  // namespace

Silence::Silence(std::string_view text) : rule(text.substr(0, text.find('@'))) {
  if (rule.size() < text.size()) site = text.substr(rule.size() + 1);
  if (site && site->empty()) throw InputError(fmt::format("'{}' lacks a site after the @", text));
  const std::vector<std::string> names = rule_names();
  if (std::ranges::any_of(names, [&](const std::string& name) { return compile::fits_pattern(name, rule); })) return;
  throw InputError(fmt::format("there is no rule '{}'; the rules are {}", rule, fmt::join(names, ", ")));
}

bool Silence::covers(const Trace& trace, const Finding& finding) const {
  if (!compile::fits_pattern(finding.rule(), rule)) return false;
  const auto& functions = trace.notes().site_functions;
  return !site || std::ranges::any_of(sites_of(trace, finding), [&](const std::string& own) {
    const auto function = functions.find(own);
    return compile::fits_pattern(own, *site) ||
           (function != functions.end() && compile::fits_pattern(function->second, *site));
  });
}

size_t Diagnosis::count(Severity severity) const { return std::ranges::count(findings, severity, &Finding::severity); }

Diagnosis diagnose(const Trace& trace, const std::vector<Silence>& silences, ranks::Leader* leader) {
  Diagnosis diagnosis;
  if (leader != nullptr) {
    leader->work_jointly(trace,
                         [&](const Trace&, ranks::Team& team) { diagnosis.findings = apply_rules(trace, team); });
  } else {
    ranks::TeamOfOne team;
    diagnosis.findings = apply_rules(trace, team);
  }
  diagnosis.silenced = std::erase_if(diagnosis.findings, [&](const Finding& finding) {
    return std::ranges::any_of(silences, [&](const Silence& silence) { return silence.covers(trace, finding); });
  });
  for (Finding& finding : diagnosis.findings) finding.chain = chain_for(trace, finding);
  return diagnosis;
}

void take_part(const Trace& trace, ranks::Team& team) { apply_rules(trace, team); }

}  // namespace clew::diagnose
