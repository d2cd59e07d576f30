#pragma once

#include "store/base/skip_index.hpp"
#include "store/trace/trace_view.hpp"

namespace clew::engine {

/// A `wrt` list evaluated for every event, so that a step costs the same however many events it hides.
struct FilterView {
  const uint64_t* visible = nullptr;
  SkipIndexView stops;                     ///< The visible events, and the boundaries of processes.
  const EventId* next_with_key = nullptr;  ///< Only under `per`.

  CLEW_INLINE bool shows(const TraceView& /*trace*/, EventId event) const { return has_bit(visible, event.value); }

  /// `next`, where it is known that there is one.
  CLEW_INLINE EventId next_of_some(EventId after) const {
    return next_with_key != nullptr ? next_with_key[after.value] : EventId{stops.next(after.value + 1)};
  }

  /// The next visible event on the process of `after`, or `no_event()`.
  CLEW_INLINE EventId next(const TraceView& trace, EventId after) const {
    if (next_with_key != nullptr) return next_with_key[after.value];
    const EventNumber stop = stops.next(after.value + 1);
    return has_bit(trace.boundaries, stop) ? no_event() : EventId{stop};
  }
};

}  // namespace clew::engine
