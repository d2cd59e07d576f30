#pragma once

#include <vector>

#include "store/trace/trace.hpp"

namespace clew::cli::view {

/// Lamport's clock: an event's step is the length of the longest path of happens-before that ends at it.
class LogicalTime {
 public:
  explicit LogicalTime(const Trace& trace);

  EventNumber operator[](EventId event) const { return steps_[event.value]; }
  /// One more than the greatest step.
  EventNumber end() const { return end_; }

  /// The first event of the process at or after `step`, or else its last. It must have one.
  EventId event_near(const Process& process, EventNumber step) const;

 private:
  std::vector<EventNumber> steps_;
  EventNumber end_ = 0;
};

}  // namespace clew::cli::view
