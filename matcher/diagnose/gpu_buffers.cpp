// An MPI call on memory that a copy, or the last kernel given that pointer, does not precede.
//
// A piece of work on a stream is parallel to one stretch of a host thread: from the last event that precedes it to the
// first that it precedes. Two sweeps along the thread find all these stretches, and visit each stream's events once.

#include <algorithm>

#include "matcher/diagnose/rules.hpp"
#include "matcher/diagnose/streams.hpp"

namespace clew::diagnose {
namespace {

/// Work on a stream, or an MPI call, and the events of the host thread between which it goes on.
struct Use {
  EventId event;
  EventId from = no_event();
  EventId until = no_event();
};

class GpuCheck {
 public:
  GpuCheck(const Run& run, Cases& cases) : run_(run), cases_(cases) {}

  void check(const Process& host, const std::vector<const Process*>& streams) {
    std::vector<Use> calls;
    for (EventId event = host.first; event.value < end_of(host); ++event.value) {
      const Family family = run_.operation(event).family;
      const Kind kind = run_.own.kind(event);
      if ((family != Family::Message && family != Family::Collective) || kind == Kind::User) continue;
      if (buffers_[event] <= 0 || bytes_[event] <= 0) continue;
      calls.push_back({event, kind == Kind::Receive ? run_.posting(event).value_or(event) : event, event});
    }
    if (calls.empty()) return;
    streams_ = Streams(run_, streams);
    const std::vector<Use> work = place_work(host, streams);
    check_copies(calls, work);
    std::ranges::stable_sort(calls, {}, &Use::from);
    check_kernels(calls, work);
  }

 private:
  const std::string& op_of_work(EventId event) const { return run_.trace.text(streams_.class_of(event).op); }
  int64_t bytes_of(const Use& work) const { return streams_.value(Streams::Bytes, work.event); }

  /// Follows the edges from `origin` through the streams, forwards or backwards. `edges` has where each has been
  /// reached.
  template <class Mark>
  void spread(EventId origin, bool forwards, std::map<const Process*, EventNumber>& edges, Mark mark) const {
    std::vector<EventId> reached;
    const auto follow = [&](ClassId id, int64_t link) {
      const EventClass& type = run_.outline.classes[id.value];
      if (run_.operation(id).family != Family::Device || is_send(type.kind) != forwards) return;
      streams_.add_other_ends(type, link, reached);
    };
    const bool is_paired = run_.own.class_of(origin).linkage == Linkage::Pair;
    follow(run_.own.class_id(origin), is_paired ? run_.own.partner(origin).value : run_.own.group(origin).value);
    while (!reached.empty()) {
      const EventId next = reached.back();
      reached.pop_back();
      const auto edge = edges.find(&run_.processes()[run_.outline.process_index(next).value]);
      if (edge == edges.end()) continue;
      for (EventNumber& at = edge->second; forwards ? at > next.value : at <= next.value;) {
        const EventId event{forwards ? --at : at++};
        mark(event);
        follow(streams_.class_id(event), streams_.value(Streams::Links, event));
      }
    }
  }

  /// The kernels and copies that follow some event of the host, in the order of those events. No order between host
  /// threads is recorded, so nothing can be said of the others.
  std::vector<Use> place_work(const Process& host, const std::vector<const Process*>& streams) const {
    std::map<const Process*, EventNumber> futures;
    std::map<const Process*, EventNumber> pasts;
    for (const Process* stream : streams) {
      futures[stream] = end_of(*stream);
      pasts[stream] = stream->first.value;
    }
    std::vector<Use> work;
    for (EventNumber end = end_of(host); end > host.first.value; --end) {
      spread({end - 1}, true, futures, [&](EventId event) {
        if (streams_.class_of(event).kind == Kind::User) work.push_back({event, {end - 1}});
      });
    }
    std::ranges::sort(work, {}, &Use::event);
    for (EventId own = host.first; own.value < end_of(host); ++own.value) {
      spread(own, false, pasts, [&](EventId event) {
        const auto use = std::ranges::lower_bound(work, event, {}, &Use::event);
        if (use != work.end() && use->event == event) use->until = own;
      });
    }
    std::ranges::stable_sort(work, {}, &Use::from);
    return work;
  }

  int64_t size_of(EventId call) const { return run_.is_contiguous(datatypes_[call]) ? bytes_[call] : 1; }

  bool report_if_parallel(const Use& call, const Use& work) {
    if (work.until < call.from) return false;
    cases_.add({Fault::GpuBuffer, {call.event, work.event, no_event()}, !run_.trace.notes().missing_edges.empty()},
               {run_.own.class_id(call.event), streams_.class_id(work.event)});
    return true;
  }

  using ByAddress = std::map<int64_t, const Use*>;

  /// Calls `visit` for the entries from `start` on that lie within `size` bytes, until it returns true.
  template <class Visit>
  static bool any_within(const ByAddress& uses, int64_t start, int64_t size, Visit visit) {
    for (auto entry = uses.lower_bound(start); entry != uses.end() && entry->first - start < size; ++entry) {
      if (visit(*entry->second)) return true;
    }
    return false;
  }

  /// A kernel that is launched while a request is pending may well keep to another part of its array.
  void check_kernels(const std::vector<Use>& calls, const std::vector<Use>& work) {
    ByAddress last;
    auto next = work.begin();
    for (const Use& call : calls) {
      for (; next != work.end() && next->from < call.from; ++next) {
        if (op_of_work(next->event) != "kernel") continue;
        for (const Streams::Field field : {Streams::Buffer, Streams::Buffer2, Streams::Buffer3, Streams::Buffer4}) {
          if (const int64_t pointer = streams_.value(field, next->event); pointer > 0) last[pointer] = &*next;
        }
      }
      any_within(last, buffers_[call.event], size_of(call.event),
                 [&](const Use& kernel) { return report_if_parallel(call, kernel); });
    }
  }

  void paint(ByAddress& copies, int64_t start, const Use& copy) const {
    if (start <= 0) return;
    for (auto entry = copies.lower_bound(start); entry != copies.end() && entry->first - start < bytes_of(copy);) {
      const bool is_covered = bytes_of(*entry->second) <= bytes_of(copy) - (entry->first - start);
      entry = is_covered ? copies.erase(entry) : std::next(entry);
    }
    copies[start] = &copy;
  }

  bool report_copy(const ByAddress& copies, const Use& call) {
    const int64_t start = buffers_[call.event];
    if (auto before = copies.lower_bound(start); before != copies.begin()) {
      --before;
      if (start - before->first < bytes_of(*before->second) && report_if_parallel(call, *before->second)) return true;
    }
    return any_within(copies, start, size_of(call.event),
                      [&](const Use& copy) { return report_if_parallel(call, copy); });
  }

  /// A send may share its memory with a copy that reads it.
  void check_copies(const std::vector<Use>& calls, const std::vector<Use>& work) {
    ByAddress written;
    ByAddress read;
    auto next = work.begin();
    for (const Use& call : calls) {
      for (; next != work.end() && next->from < call.until; ++next) {
        if ((op_of_work(next->event) != "memcpy" && op_of_work(next->event) != "memset") || bytes_of(*next) <= 0)
          continue;
        paint(written, streams_.value(Streams::Buffer, next->event), *next);
        paint(read, streams_.value(Streams::Source, next->event), *next);
      }
      if (!report_copy(written, call) && run_.own.kind(call.event) == Kind::Receive) report_copy(read, call);
    }
  }

  const Run& run_;
  Cases& cases_;
  const Values buffers_ = run_.values("buf"), bytes_ = run_.values("bytes"), datatypes_ = run_.values("datatype");
  Streams streams_;  ///< Of the host that is being checked.
};

}  // namespace

void check_gpu_buffers(const Run& run, Findings& findings) {
  std::map<int64_t, std::vector<const Process*>> streams;
  for (const Process& process : run.processes()) {
    if (run.is_stream(process)) streams[process.rank].push_back(&process);
  }
  if (streams.empty() || !run.values("buf").exist()) return;
  std::vector<Cases> cases{Cases(run)};
  GpuCheck check(run, cases.front());
  for (const Process& process : run.own.processes()) {
    if (streams.contains(process.rank) && !run.is_stream(process)) check.check(process, streams[process.rank]);
  }
  Cases::hand_over(run, cases, findings);
}

}  // namespace clew::diagnose
