#include "matcher/diagnose/run.hpp"

#include <algorithm>

namespace clew::diagnose {

size_t Members::peers_of(Rank member) const {
  return is_inter() && std::ranges::binary_search(groups[0], member) ? 1 : 0;
}

Run::Run(const Trace& source, ranks::Team& its_team)
    : trace(source),
      team(its_team),
      outline(source.outline()),
      own(source, its_team),
      posted_events_(values("posted_events")) {
  for (const EventClass& type : trace.data().classes) operations_.push_back(operation_named(trace.text(type.op)));
  std::set<Rank> ranks;
  for (const Process& process : processes()) ranks.insert({process.rank});
  ranks_.assign(ranks.begin(), ranks.end());
  for (const int64_t rank : trace.notes().finalized_ranks) left_.insert({rank});
  for (const OpenCall& call : trace.notes().open_calls) {
    if (call.state != OpenCall::State::Posted) (call.op == "finalize" ? left_ : in_calls_).insert(rank_of(call.pid));
  }
  lacks_calls_ = std::ranges::any_of(
      trace.data().omissions, [](const Omission& omission) { return omission.reason.starts_with("calls of MPI_"); });
  read_datatypes();
}

Values Run::values(std::string_view attribute) const {
  const std::optional<AttributeId> id = trace.find_attribute(attribute);
  if (!id || trace.data().attributes[id->value].values.width == 0) return {};
  return own.values(*id);
}

Party Run::party(const OpenCall& call) const {
  Party party{call.pid, {}, &call};
  const auto process = std::ranges::lower_bound(processes(), call.pid, {}, &Process::pid);
  const int64_t since = call.state == OpenCall::State::Inside ? 0 : value_of(call, "posted_events");
  if (process == processes().end() || process->pid != call.pid || since < 0 || since >= process->event_count ||
      value_of(call, "receiving") == 1) {
    return party;
  }
  const Party last{call.pid, EventId{static_cast<EventNumber>(end_of(*process) - 1 - since)}};
  const auto agrees = [&](const char* attribute) {
    return value_of(trace, last, attribute) == value_of(call, attribute);
  };
  if (trace.class_of(*last.event).kind != Kind::Receive && op_of(trace, last) == call.op && agrees("comm") &&
      agrees("tag") && agrees("collective")) {
    party.event = last.event;
  }
  return party;
}

std::optional<EventId> Run::posting(EventId receive) const {
  if (const int64_t between = posted_events_[receive]; between >= 0) {
    if (between > outline.predecessor_count(receive)) return std::nullopt;
    return EventId{static_cast<EventNumber>(receive.value - between)};
  }
  const Operation& call = operation(receive);
  if (!call.blocks) return std::nullopt;
  const EventId before{receive.value - 1};
  const bool with_send = call.exchanges && outline.predecessor_count(receive) != 0 && is_send(own.kind(before)) &&
                         operation(before).exchanges;
  return with_send ? before : receive;
}

bool Run::is_stream(const Process& process) const {
  const auto name = trace.notes().process_names.find(process.pid.value);
  return name != trace.notes().process_names.end() && name->second.starts_with("GPU ");
}

bool Run::has_left(Rank rank) const {
  return left_.contains(rank) || (trace.data().complete && !in_calls_.contains(rank));
}

const Members& Run::members(int64_t comm) const {
  const auto [entry, is_new] = members_.try_emplace(comm);
  Members& members = entry->second;
  if (!is_new) return members;
  const auto note = trace.notes().communicators.find(comm);
  if (note == trace.notes().communicators.end() || note->second.groups.empty()) return members = {{ranks_}, comm == 0};
  for (const std::vector<RankRun>& runs : note->second.groups) {
    std::vector<Rank>& group = members.groups.emplace_back();
    for (const auto& [first, step, count] : runs) {
      for (int64_t i = 0; i < count && group.size() < ranks_.size(); ++i) {
        group.push_back({static_cast<int64_t>(first + static_cast<uint64_t>(i) * step)});
      }
    }
    std::ranges::sort(group);
  }
  members.known = true;
  return members;
}

void Run::read_datatypes() {
  const auto names = trace.notes().value_names.find("datatype");
  if (names == trace.notes().value_names.end()) return;
  constexpr std::string_view derived = "derived from ";
  for (const auto& [datatype, name] : names->second) {
    std::string element = name.starts_with(derived) ? name.substr(derived.size()) : name;
    if (element.starts_with("MPI_2")) element.erase(4, 1);
    const bool is_mixed_pair = element.ends_with("_INT") && element != "MPI_INT" && element != "MPI_LONG_LONG_INT";
    if (name.starts_with("MPI_") && !is_mixed_pair) contiguous_.insert(datatype);
    // A program may give a predefined type a name of its own.
    if (!element.starts_with("MPI_") || element == "MPI_PACKED") element.clear();
    elements_[datatype] = element;
  }
}

std::string_view Run::element_of(int64_t datatype) const {
  const auto known = elements_.find(datatype);
  return known == elements_.end() ? std::string_view("unnamed") : known->second;
}

TypeFit Run::fit(int64_t datatype, int64_t other) const {
  if (datatype == other || is_opaque(datatype) || is_opaque(other)) return TypeFit::Fits;
  if (element_of(datatype) == element_of(other) && elements_.contains(datatype)) return TypeFit::Fits;
  return element_of(datatype) == "MPI_BYTE" || element_of(other) == "MPI_BYTE" ? TypeFit::AsBytes : TypeFit::Differs;
}

}  // namespace clew::diagnose
