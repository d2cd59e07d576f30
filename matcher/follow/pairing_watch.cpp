#include "matcher/follow/pairing_watch.hpp"

#include "matcher/program/doubted_classes.hpp"

namespace clew {

/// Reads on along one process.
struct PairingWatch::Reader {
  const TraceView& trace;
  const Pairing& pairing;
  const Process& process;
  OfProcess& state;
  Standing& standing;
  Faults& faults;

  bool fits(AtomTest atom, EventId event) const { return clew::fits(trace, pairing.vocabulary->view(), atom, event); }

  void end_stretch() const {
    for (const auto& [key, opener] : std::exchange(state.open, {})) {
      if (!opener.at_fault) faults.add({process.pid, opener.index});
    }
    state.lost_track = false;
  }

  void skip_what_left() const {
    if (state.next_index >= process.first_index) return;
    standing.unanswered.left_window += process.first_index - state.next_index + state.open.size();
    state = {process.first_index, {}, true};
  }

  void read(EventId event) const {
    if (pairing.between && fits(*pairing.between, event)) end_stretch();
    const bool opens = fits(pairing.opens, event);
    const bool closes = fits(pairing.closes, event);
    if (!opens && !closes) return;
    ++(state.lost_track ? standing.unanswered.left_window : standing.checked);
    if (state.lost_track) return;

    std::vector<int64_t> key;
    key.reserve(pairing.per.size());
    for (const Field field : pairing.per) key.push_back(read_field(trace, pairing.vocabulary->view(), field, event));
    const auto oldest = state.open.lower_bound(key);
    const bool stray = closes && (oldest == state.open.end() || oldest->first != key);
    if (stray) faults.add({process.pid, state.next_index});
    if (closes && !stray) state.open.erase(oldest);
    if (opens) state.open.emplace(std::move(key), Opener{state.next_index, stray});
  }
};

Faults PairingWatch::judge(const Round& round, const Expectation& expectation, Standing& standing) {
  const TraceView& trace = round.trace.view();
  const std::vector<Doubts> that_matter = doubts_by_class(round.trace, expectation.pairing);
  Faults faults;
  standing.unanswered.waiting = 0;
  for (const Process& process : round.trace.data().processes) {
    OfProcess& state = processes_[process.pid.value];
    const Reader reader{trace, expectation.pairing, process, state, standing, faults};
    reader.skip_what_left();
    const uint64_t end = process.first_index + process.event_count;
    for (; state.next_index < end && !round.patterns.reads_open_count(); ++state.next_index) {
      const EventId event{static_cast<EventNumber>(process.first.value + (state.next_index - process.first_index))};
      if (trace.doubts(event).overlaps(that_matter[trace.class_id(event).value])) break;
      reader.read(event);
    }
    if (state.next_index == end && !trace.running) reader.end_stretch();
    standing.unanswered.waiting += end - state.next_index + state.open.size();
  }
  return faults;
}

}  // namespace clew
