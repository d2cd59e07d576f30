#pragma once

#include "matcher/ranks/team.hpp"
#include "store/trace/trace_data.hpp"

namespace clew::ranks {

/// Gives each rank a run of whole processes, with about as many events as the others have.
///
/// A rank counts events from its own first one, and wraps around at the end of the trace: those are its *near* numbers.
/// Between ranks, events go by the numbers that they have in the trace.
class Division {
 public:
  Division(const TraceData& trace, uint32_t ranks, Rank own);

  EventId first(Rank rank) const { return {bounds_[rank.value]}; }
  EventNumber size(Rank rank) const { return bounds_[rank.value + 1] - bounds_[rank.value]; }
  EventNumber largest_size() const;
  Rank owner(EventId in_trace) const;

  EventId near(EventId in_trace) const { return wrapped(in_trace.value + (bounds_.back() - own_first_)); }
  EventId in_trace(EventId near) const { return wrapped(near.value + own_first_); }

 private:
  EventId wrapped(EventNumber number) const { return {number < bounds_.back() ? number : number - bounds_.back()}; }

  std::vector<EventNumber> bounds_;
  EventNumber own_first_;
};

}  // namespace clew::ranks
