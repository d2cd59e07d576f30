// Point-to-point messages: ends that disagree, ends without another, and requests that were never completed.

#include "matcher/diagnose/leftovers.hpp"
#include "matcher/diagnose/rules.hpp"

namespace clew::diagnose {
namespace {

void compare_ends(const Run& run, Findings& findings) {
  const Values bytes = run.values("bytes");
  const Values datatypes = run.values("datatype");
  const Values truncated = run.values("truncated");
  if (!bytes.exist() && !datatypes.exist() && !truncated.exist()) return;
  const Values uncertain = run.values("uncertain");
  struct Sent {
    int64_t bytes;
    int64_t datatype;
    ClassId type;
  };
  const std::vector<Stretch> stretches = own_stretches(run);
  std::vector<Cases> found = cases_for(run, stretches);
  const auto send_of = [&](EventId event) {
    const EventClass& type = run.own.class_of(event);
    const bool receives = type.kind == Kind::Receive && type.linkage == Linkage::Pair;
    return receives && run.operation(event).is_message() ? run.own.partner(event) : no_event();
  };
  const auto describe = [&](EventId send) { return Sent{bytes[send], datatypes[send], run.own.class_id(send)}; };
  const auto compare = [&](size_t stretch, EventId receive, EventId send, const Sent& sent) {
    const bool doubtful = uncertain[receive] == 1;
    const std::pair classes(sent.type, run.own.class_id(receive));
    if (truncated[receive] == 1 || (bytes[receive] != absent && sent.bytes > bytes[receive] && !doubtful)) {
      found[stretch].add({Fault::Truncation, {send, receive, no_event()}}, classes);
    }
    if (sent.datatype == datatypes[receive] || sent.bytes == 0) return;
    if (const TypeFit fit = run.fit(sent.datatype, datatypes[receive]); fit != TypeFit::Fits) {
      found[stretch].add({Fault::TypeMismatch, {send, receive, no_event()}, doubtful || fit == TypeFit::AsBytes},
                         classes);
    }
  };
  scan_with_sources(run, stretches, send_of, describe, compare);
  Cases::hand_over(run, found, findings);
}

/// By default MPI ends the job inside a receive that is too small, so that it never becomes an event.
void compare_unfinished_ends(const Run& run, const Leftovers& leftovers, Findings& findings) {
  for (const auto& [call, event] : leftovers.served()) {
    const std::vector<Party> ends{run.party(event), run.party(*call)};
    const int64_t bytes = value_of(run.trace, ends[0], "bytes");
    const int64_t capacity = value_of(*call, "capacity");
    // A wildcard may have had another of the messages.
    const bool doubtful = (value_of(*call, "any_source") == 1 || value_of(*call, "any_tag") == 1) &&
                          run.trace.notes().failed_ranks.empty();
    if (capacity != absent && bytes > capacity) {
      findings.add({.fault = Fault::Truncation, .parties = ends, .doubtful = doubtful});
    }
    const TypeFit fit = run.fit(value_of(run.trace, ends[0], "datatype"), value_of(*call, "datatype"));
    if (fit != TypeFit::Fits && bytes != 0) {
      findings.add({.fault = Fault::TypeMismatch, .parties = ends, .doubtful = doubtful || fit == TypeFit::AsBytes});
    }
  }
}

/// Counts the events by class, and reports the first of each.
template <class NearMissOf>
void report_lone_ends(const Run& run, Fault fault, const std::vector<Leftovers::End>& ends, Findings& findings,
                      NearMissOf near_miss_of) {
  std::map<ClassId, std::pair<EventId, uint64_t>> by_class;
  for (const auto& [event, type] : ends) {
    auto& [first, count] = by_class.try_emplace(type, event, 0).first->second;
    first = std::min(first, event);
    ++count;
  }
  for (const auto& [type, entry] : by_class) {
    const bool doubtful = run.lacks_calls() || !run.operation(type).is_message();
    Finding* const finding = findings.add(
        {.fault = fault, .parties = {run.party(entry.first)}, .count = entry.second, .doubtful = doubtful});
    if (finding != nullptr) finding->near_miss = near_miss_of(finding->parties[0]);
  }
}

void report_requests(const Run& run, const Leftovers& leftovers, Findings& findings) {
  for (const OpenCall& call : run.trace.notes().open_calls) {
    if (call.state != OpenCall::State::Posted || !run.has_left(run.rank_of(call.pid))) continue;
    const bool unserved = value_of(call, "receiving") == 1 && !leftovers.served().contains(&call);
    const Fault fault = value_of(call, "freed") == 1 && !unserved ? Fault::FreedReceive : Fault::UnfinishedRequest;
    // One without a communicator moves no message, as with MPI_PROC_NULL.
    Finding* const finding =
        findings.add({.fault = fault, .parties = {run.party(call)}, .doubtful = value_of(call, "comm") == absent});
    if (finding != nullptr && unserved) finding->near_miss = leftovers.near_miss_of_receive(finding->parties[0]);
  }
}

}  // namespace

void check_messages(const Run& run, const Leftovers& leftovers, Findings& findings) {
  compare_ends(run, findings);
  if (!run.team.leads()) return;
  compare_unfinished_ends(run, leftovers, findings);
  report_requests(run, leftovers, findings);
  std::vector<Leftovers::End> lost;
  for (const auto& [envelope, channel] : leftovers.channels()) {
    if (run.has_left(envelope.receiver)) lost.insert(lost.end(), channel.rest().begin(), channel.rest().end());
  }
  report_lone_ends(run, Fault::UnreceivedSend, lost, findings,
                   [&](const Party& send) { return leftovers.near_miss_of_send(send); });
  if (!run.trace.data().complete) return;
  report_lone_ends(run, Fault::UnservedReceive, leftovers.unsent(), findings,
                   [&](const Party& receive) { return leftovers.near_miss_of_receive(receive); });
}

}  // namespace clew::diagnose
