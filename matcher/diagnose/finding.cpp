#include "matcher/diagnose/finding.hpp"

#include <algorithm>
#include <set>

namespace clew::diagnose {
namespace {

/// It covers the faults up to `last`.
struct RuleRow {
  Fault last;
  std::string_view name;
  Severity severity;
};

constexpr auto rule_rows = std::to_array<RuleRow>({
    {Fault::Truncation, "truncation", Severity::Error},
    {Fault::TypeMismatch, "type-mismatch", Severity::Error},
    {Fault::CollectiveSkipped, "collective-mismatch", Severity::Error},
    {Fault::EpochLeftOpen, "epoch", Severity::Error},
    {Fault::Died, "rank-died", Severity::Error},
    {Fault::Deadlock, "deadlock", Severity::Error},
    {Fault::WaitsForLeft, "abandoned", Severity::Error},
    {Fault::WaitsForUnknown, "stalled", Severity::Warning},
    {Fault::UnreceivedSend, "unreceived-send", Severity::Error},
    {Fault::UnservedReceive, "unserved-receive", Severity::Error},
    {Fault::UnfinishedRequest, "unfinished-request", Severity::Error},
    {Fault::FreedReceive, "unfinished-request", Severity::Warning},
    {Fault::Overlap, "buffer-overlap", Severity::Error},
    {Fault::SharedBuffer, "buffer-overlap", Severity::Warning},
    {Fault::GpuBuffer, "gpu-buffer", Severity::Error},
    {Fault::Buffering, "buffering", Severity::Warning},
    {Fault::Race, "wildcard-race", Severity::Warning},
    {Fault::OddProcess, "odd-process", Severity::Note},
    {Fault::LateSender, "late-sender", Severity::Note},
    {Fault::LongestChain, "critical-path", Severity::Note},
});

const RuleRow& row_of(Fault fault) { return *std::ranges::lower_bound(rule_rows, fault, {}, &RuleRow::last); }

}  // namespace

Severity Finding::severity() const {
  return std::max(row_of(fault).severity, doubtful ? Severity::Warning : Severity::Error);
}

std::string_view Finding::rule() const { return row_of(fault).name; }

std::vector<Party> Finding::everyone() const {
  std::vector<Party> all = parties;
  if (!near_miss) return all;
  for (const Party& end : {near_miss->send, near_miss->receive}) {
    const auto is_it = [&](const Party& party) {
      return end.event ? party.event == end.event : party.call == end.call;
    };
    if (std::ranges::none_of(parties, is_it)) all.push_back(end);
  }
  return all;
}

std::vector<std::string> rule_names() {
  std::vector<std::string> names;
  for (const RuleRow& row : rule_rows) {
    if (names.empty() || names.back() != row.name) names.emplace_back(row.name);
  }
  return names;
}

Party party_of(const Trace& trace, EventId event) { return {trace.outline().process_of(event).pid, event}; }

const std::string& op_of(const Trace& trace, const Party& party) {
  return party.call != nullptr ? party.call->op : trace.text(party.event ? trace.class_of(*party.event).op : TextId{});
}

const std::string& site_of(const Trace& trace, const Party& party) {
  if (party.call != nullptr) return party.call->site;
  return trace.text(party.event ? trace.class_of(*party.event).site : TextId{});
}

int64_t value_of(const OpenCall& call, const std::string& attribute) {
  const auto found = call.attributes.find(attribute);
  return found == call.attributes.end() ? absent : found->second;
}

int64_t value_of(const Trace& trace, const Party& party, const std::string& attribute) {
  if (party.call != nullptr) return value_of(*party.call, attribute);
  const std::optional<AttributeId> id = trace.find_attribute(attribute);
  return id && party.event ? trace.value(column::of(*id), *party.event) : absent;
}

std::vector<EventId> events_of(const Trace& trace, const Finding& finding) {
  const std::vector<Process>& processes = trace.data().processes;
  std::vector<EventId> events;
  std::set<EventId> seen;
  for (const Party& party : finding.everyone()) {
    std::optional<EventId> event = party.event;
    const auto process = std::ranges::lower_bound(processes, party.pid, {}, &Process::pid);
    const bool has_events = process != processes.end() && process->pid == party.pid && process->event_count != 0;
    if (!event && has_events && finding.severity() != Severity::Note) {
      event = EventId{process->first.value + process->event_count - 1};
    }
    if (event && seen.insert(*event).second) events.push_back(*event);
  }
  return events;
}

std::vector<std::string> sites_of(const Trace& trace, const Finding& finding) {
  std::vector<std::string> sites;
  std::set<std::string_view> seen{""};
  for (const Party& party : finding.everyone()) {
    if (const std::string& site = site_of(trace, party); seen.insert(site).second) sites.push_back(site);
  }
  return sites;
}

}  // namespace clew::diagnose
