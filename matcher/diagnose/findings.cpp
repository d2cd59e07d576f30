#include "matcher/diagnose/findings.hpp"

#include "store/base/cpu_executor.hpp"

namespace clew::diagnose {

namespace {

/// How many of its parties tell one finding from another. A race is mended at its wildcard, whoever sends.
size_t telling_parties(Fault fault, size_t all) { return fault == Fault::Race ? 1 : all; }

}  // namespace

Finding* Findings::add(Finding finding) {
  std::set<std::string> places;
  for (const Party& party : std::span(finding.parties).first(telling_parties(finding.fault, finding.parties.size()))) {
    places.insert(op_of(trace_, party) + '\n' + site_of(trace_, party));
  }
  const auto [entry, is_new] =
      indexes_.try_emplace({finding.fault, finding.doubtful, std::move(places)}, findings_.size());
  if (is_new) return &findings_.emplace_back(std::move(finding));
  findings_[entry->second].count += finding.count;
  return nullptr;
}

std::vector<Finding> Findings::sorted() && {
  std::vector<std::tuple<Severity, Fault, size_t>> order;
  order.reserve(findings_.size());
  for (const Finding& finding : findings_) order.emplace_back(finding.severity(), finding.fault, order.size());
  std::ranges::sort(order);
  std::vector<Finding> result;
  result.reserve(order.size());
  for (const auto& [severity, fault, index] : order) result.push_back(std::move(findings_[index]));
  return result;
}

void Cases::count(const Case& found, const std::array<uint32_t, 3>& classes) {
  ++cases_.try_emplace({stretch_, found.fault, found.doubtful, classes}, Tally{found, 0}).first->second.count;
}

void Cases::add(const Case& found) {
  std::array<uint32_t, 3> classes{};
  for (size_t i = 0; i < telling_parties(found.fault, classes.size()) && found.events[i] != no_event(); ++i) {
    classes[i] = run_->own.class_id(found.events[i]).value + 1;
  }
  count(found, classes);
}

void Cases::add(const Case& found, std::pair<ClassId, ClassId> classes) {
  count(found, {classes.first.value + 1, classes.second.value + 1, 0});
}

void Cases::hand_over(const Run& run, const std::vector<Cases>& own, Findings& findings) {
  struct Entry {
    Key key;
    Tally tally;
  };
  std::vector<Entry> entries;
  for (const Cases& cases : own) {
    for (const auto& [key, tally] : cases.cases_) entries.push_back({key, tally});
  }
  entries = ranks::gather_on_leader(run.team, std::move(entries));
  std::ranges::stable_sort(entries, {}, &Entry::key);
  for (const Entry& entry : entries) {
    const auto& [first, count] = entry.tally;
    Finding finding{.fault = first.fault, .parties = {}, .count = count, .doubtful = first.doubtful};
    for (const EventId event : first.events) {
      if (event != no_event()) finding.parties.push_back(run.party(event));
    }
    findings.add(std::move(finding));
  }
}

std::vector<Cases> cases_for(const Run& run, const std::vector<Stretch>& stretches) {
  std::vector<Cases> cases;
  cases.reserve(stretches.size());
  for (const Stretch& stretch : stretches) cases.emplace_back(run, stretch.id);
  return cases;
}

void scan_processes(const Run& run, Findings& findings, const std::function<void(const Process&, Cases&)>& scan) {
  const std::vector<Stretch> stretches = own_stretches(run);
  std::vector<Cases> found = cases_for(run, stretches);
  CpuExecutor().run_workers(stretches.size(), [&](size_t index) {
    for (const Process& process : stretches[index].processes) scan(process, found[index]);
  });
  Cases::hand_over(run, found, findings);
}

}  // namespace clew::diagnose
