#include "matcher/ranks/division.hpp"

namespace clew::ranks {

static_assert(2 * uint64_t{max_events} <= no_event_number, "a number that is about to wrap around must fit");

Division::Division(const TraceData& trace, uint32_t ranks, Rank own) {
  const uint64_t events = trace.event_count();
  for (uint32_t rank = 0; rank < ranks; ++rank) {
    const auto first = std::ranges::partition_point(trace.processes, [&](const Process& process) {
      return process.first.value + process.event_count / 2 < events * rank / ranks;
    });
    bounds_.push_back(first == trace.processes.end() ? events : first->first.value);
  }
  bounds_.push_back(events);
  own_first_ = bounds_[own.value];
}

EventNumber Division::largest_size() const {
  EventNumber largest = 0;
  for (Rank rank{0}; rank.value + 1 < bounds_.size(); ++rank.value) largest = std::max(largest, size(rank));
  return largest;
}

Rank Division::owner(EventId in_trace) const {
  return {static_cast<uint32_t>(std::ranges::upper_bound(bounds_, in_trace.value) - bounds_.begin() - 1)};
}

}  // namespace clew::ranks
