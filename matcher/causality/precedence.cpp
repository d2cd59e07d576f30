#include "matcher/causality/precedence.hpp"

#include "store/base/cpu_executor.hpp"
#include "store/base/interrupt.hpp"

namespace clew::causality {

Precedence::Precedence(const TraceView& trace, std::span<const EventId> events)
    : trace_(trace),
      past_(trace),
      stages_(CpuExecutor().allocate<EventNumber>(trace.event_count)),
      stretch_numbers_(trace.process_count),
      firsts_(trace.process_count) {
  EventNumber stage = 0;
  for (const EventId origin : events) {
    bool grew = false;
    const auto stamp = [&](EventId event) {
      stages_[event.value] = stage;
      return grew = true;
    };
    past_.add(origin, stamp, [](EventId) { return false; });
    if (grew && ++stage % 65536 == 0) throw_if_interrupted();
  }
}

Extent Precedence::extent_of(std::span<const EventId> events) {
  Extent extent;
  for (const EventId event : events) {
    const ProcessIndex process = trace_.process_index(event);
    uint32_t& number = stretch_numbers_[process.value];
    if (number == 0) {
      extent.stretches.push_back({process, event, event});
      number = extent.stretches.size();
    }
    Stretch& stretch = extent.stretches[number - 1];
    stretch = {process, std::min(stretch.first, event), std::max(stretch.last, event)};
  }
  for (const Stretch& stretch : extent.stretches) {
    stretch_numbers_[stretch.process.value] = 0;
    extent.least_stage = std::min(extent.least_stage, stages_[stretch.first.value]);
  }
  work_ += events.size();
  return extent;
}

template <class FirstOn>
std::optional<Link> Precedence::link_to(const Extent& to, EventNumber least_stage, FirstOn first_on) {
  throw_if_interrupted();
  work_ += to.stretches.size();
  for (const Stretch& stretch : to.stretches) {
    if (const EventId first = first_on(stretch.process); first < stretch.last) return Link{first, stretch.last};
  }
  const auto is_late_enough = [&](EventId event) {
    ++work_;
    return stages_[event.value] >= least_stage;
  };
  EventId reached{};
  const auto reaches = [&](EventId send) { return (reached = first_on(trace_.process_index(send))) <= send; };
  past_.clear();
  for (const Stretch& stretch : to.stretches) {
    if (past_.add(stretch.last, is_late_enough, reaches)) return Link{reached, stretch.last};
  }
  return std::nullopt;
}

std::optional<Link> Precedence::link(const Extent& from, const Extent& to) {
  work_ += from.stretches.size();
  for (const Stretch& stretch : from.stretches) firsts_[stretch.process.value][0].event = stretch.first;
  const std::optional<Link> found =
      link_to(to, from.least_stage, [&](ProcessIndex process) { return firsts_[process.value][0].event; });
  for (const Stretch& stretch : from.stretches) firsts_[stretch.process.value] = {};
  return found;
}

std::optional<Precedence::LinkedPair> Precedence::any_link(std::span<const Extent> groups) {
  // With the two first groups on each process, one of them is not the group that asks.
  EventNumber least_stage = no_event_number;
  for (size_t group = 0; group < groups.size(); ++group) {
    least_stage = std::min(least_stage, groups[group].least_stage);
    for (const Stretch& stretch : groups[group].stretches) {
      auto& [best, second] = firsts_[stretch.process.value];
      if (stretch.first < second.event) second = {stretch.first, group};
      if (second.event < best.event) std::swap(best, second);
    }
  }
  std::optional<LinkedPair> found;
  for (size_t to = 0; to < groups.size() && !found; ++to) {
    const auto other_on = [&](ProcessIndex process) {
      return firsts_[process.value][firsts_[process.value][0].group == to ? 1 : 0];
    };
    if (const auto link =
            link_to(groups[to], least_stage, [&](ProcessIndex process) { return other_on(process).event; })) {
      found = {other_on(trace_.process_index(link->earlier)).group, to, *link};
    }
  }
  for (const Extent& group : groups) {
    for (const Stretch& stretch : group.stretches) firsts_[stretch.process.value] = {};
  }
  return found;
}

}  // namespace clew::causality
