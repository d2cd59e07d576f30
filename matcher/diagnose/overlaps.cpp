// A call on memory into which an earlier request of its process, or the call itself, is still receiving.

#include <algorithm>

#include "matcher/diagnose/rules.hpp"

namespace clew::diagnose {
namespace {

class OverlapCheck {
 public:
  explicit OverlapCheck(const Run& run) : run_(run) {}

  void scan(const Process& process, Cases& cases) const {
    std::vector<std::pair<EventId, EventId>> postings;
    for (EventId event = process.first; event.value < end_of(process); ++event.value) {
      if (event != process.first && ends_exchange(event))
        is_clear({event.value - 1}, {{buffers_[event], event}}, cases);
      if (posted_events_[event] < 0 || !has_plain_buffer(event)) continue;
      if (const std::optional<EventId> posting = run_.posting(event)) postings.emplace_back(*posting, event);
    }
    std::ranges::sort(postings);
    Pending pending;
    auto next = postings.begin();
    for (EventId event = process.first; next != postings.end() || !pending.empty(); ++event.value) {
      for (; next != postings.end() && next->first == event; ++next) {
        if (is_clear(next->second, pending, cases)) pending[buffers_[next->second]] = next->second;
      }
      if (pending.empty()) continue;
      if (posted_events_[event] >= 0) {
        if (const auto own = pending.find(buffers_[event]); own != pending.end() && own->second == event)
          pending.erase(own);
      } else if (has_plain_buffer(event) && (is_send(run_.own.kind(event)) || run_.operation(event).blocks)) {
        is_clear(event, pending, cases);
      }
    }
  }

 private:
  /// Receives by address. No two overlap.
  using Pending = std::map<int64_t, EventId>;

  bool has_plain_buffer(EventId event) const {
    const Operation& operation = run_.operation(event);
    // In the other collectives a member's bytes need not begin at its buffer's address.
    const bool is_whole = operation.family == Family::Message ||
                          (operation.blocks && operation.sizes == Sizes::Equal && run_.own.kind(event) != Kind::User);
    return is_whole && buffers_[event] > 0 && bytes_[event] > 0 && run_.is_contiguous(datatypes_[event]);
  }

  /// Whether it is the receive of an MPI_Sendrecv whose send stands before it. With MPI_PROC_NULL, the event there may
  /// belong to an earlier call.
  bool ends_exchange(EventId receive) const {
    const EventId send{receive.value - 1};
    const EventClass& type = run_.own.class_of(receive);
    return run_.operation(receive).exchanges && type.kind == Kind::Receive && run_.trace.text(type.op) == "sendrecv" &&
           run_.own.kind(send) == Kind::Send && run_.own.class_of(send).op == type.op && durations_[receive] > 0 &&
           durations_[send] == durations_[receive] && times_[receive] - durations_[receive] == times_[send] &&
           has_plain_buffer(send) && has_plain_buffer(receive);
  }

  bool is_clear(EventId call, const Pending& pending, Cases& cases) const {
    const int64_t start = buffers_[call];
    auto other = pending.lower_bound(start);
    if (other == pending.end() || other->first - start >= bytes_[call]) {
      if (other == pending.begin()) return true;
      --other;
      if (start - other->first >= bytes_[other->second]) return true;
    }
    cases.add(other->first == start ? Fault::SharedBuffer : Fault::Overlap, other->second, call);
    return false;
  }

  const Run& run_;
  const Values posted_events_ = run_.values("posted_events"), buffers_ = run_.values("buf"),
               bytes_ = run_.values("bytes"), datatypes_ = run_.values("datatype"), times_ = run_.values("time"),
               durations_ = run_.values("duration");
};

}  // namespace

void check_overlaps(const Run& run, Findings& findings) {
  const auto exchanges = [](const EventClass&, const Operation& call) { return call.exchanges; };
  if (!run.values("posted_events").exist() && !run.has_class(exchanges)) return;
  const OverlapCheck check(run);
  scan_processes(run, findings, [&](const Process& process, Cases& cases) { check.scan(process, cases); });
}

}  // namespace clew::diagnose
