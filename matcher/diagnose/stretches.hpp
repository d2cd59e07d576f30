// Passes over a member's own events on all threads, and what they need to know of the other members' events.
#pragma once

#include "matcher/diagnose/run.hpp"

namespace clew::diagnose {

/// The trace is cut into stretches of about equal work, which depend on neither the threads nor the team.
using StretchId = Id<struct StretchTag>;

/// The own processes of one stretch.
struct Stretch {
  StretchId id;
  std::span<const Process> processes;

  EventId first() const { return processes.front().first; }
  EventNumber size() const { return end_of(processes.back()) - first().value; }
};

std::vector<Stretch> own_stretches(const Run& run);

/// Of two runs of a trace's processes.
std::span<const Process> common_part(std::span<const Process> one, std::span<const Process> other);

/// Calls `visit(index of the stretch, event, source, describe(source))` for each event for which `source_of(event)` is
/// not `no_event()`, in order within a stretch. It is the owner of the source that describes it.
template <class SourceOf, class Describe, class Visit>
void scan_with_sources(const Run& run, const std::vector<Stretch>& stretches, SourceOf source_of, Describe describe,
                       Visit visit) {
  constexpr EventNumber events_a_round = 1 << 12;
  EventNumber longest = 0;
  for (const Stretch& stretch : stretches) longest = std::max(longest, stretch.size());
  longest = ranks::largest_of(run.team, longest);
  const EventNumber length = run.team.is_alone() ? longest : events_a_round;
  for (EventNumber done = 0; done < longest; done += length) {
    const auto for_each_source = [&](const Stretch& stretch, auto take) {
      const EventNumber end = stretch.first().value + std::min(done + length, stretch.size());
      for (EventId event{stretch.first().value + done}; event.value < end; ++event.value) {
        if (const EventId source = source_of(event); source != no_event()) take(event, source);
      }
    };
    std::vector<EventId> foreign;
    std::vector<size_t> starts;
    for (const Stretch& stretch : stretches) {
      starts.push_back(foreign.size());
      if (run.team.is_alone()) continue;
      for_each_source(stretch, [&](EventId, EventId source) {
        if (!run.own.has(source)) foreign.push_back(source);
      });
    }
    const auto described = run.ask_owners(foreign, describe);
    CpuExecutor().run_workers(stretches.size(), [&](size_t index) {
      size_t next = starts[index];
      for_each_source(stretches[index], [&](EventId event, EventId source) {
        visit(index, event, source, run.own.has(source) ? describe(source) : described[next++]);
      });
    });
  }
}

/// Calls `fold(group, parts)` for each group, with what `part_of(group)` gives on each member, in their order.
template <class PartOf, class Fold>
void fold_groups(const Run& run, PartOf part_of, Fold fold) {
  using Part = std::invoke_result_t<PartOf, GroupId>;
  const size_t groups = run.outline.group_count;
  const size_t members = run.team.size();
  for (size_t first = 0; first < groups; first += ranks::batch_size) {
    const size_t size = std::min(groups - first, ranks::batch_size);
    const auto group = [&](size_t index) { return GroupId{static_cast<uint32_t>(first + index)}; };
    std::vector<Part> all(size);
    CpuExecutor().for_each(size, [&](size_t index) { all[index] = part_of(group(index)); });
    all = ranks::gather_on_all(run.team, std::move(all));
    std::vector<Part> parts(members);
    for (size_t index = 0; index < size; ++index) {
      for (size_t member = 0; member < members; ++member) parts[member] = all[member * size + index];
      fold(group(index), parts);
    }
  }
}

/// Walks through the trace, and takes `walker` along to the owner of each event `walker.at`. There `step(walker)` moves
/// it on, or returns false at the end. All members begin and end with the same walker.
template <class Walker, class Step>
Walker walk(const Run& run, Walker walker, Step step) {
  struct Baton {
    Walker walker;
    bool goes_on;
  };
  for (bool goes_on = true; goes_on;) {
    std::vector<Baton> held;
    if (run.own.has(walker.at)) {
      while (goes_on && run.own.has(walker.at)) goes_on = step(walker);
      held.push_back({walker, goes_on});
    }
    const Baton baton = ranks::gather_on_all(run.team, std::move(held)).at(0);
    walker = baton.walker;
    goes_on = baton.goes_on;
  }
  return walker;
}

}  // namespace clew::diagnose
