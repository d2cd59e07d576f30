#include "cli/view/logical_time.hpp"

#include <algorithm>

#include "store/trace/replay.hpp"

namespace clew::cli::view {

LogicalTime::LogicalTime(const Trace& trace) : steps_(trace.event_count()) {
  const TraceView& events = trace.view({column::links});
  std::vector<EventNumber> after_sources(events.group_count);
  const Replay replay(events, [&](ProcessIndex process, EventId event) {
    EventNumber step = event == events.processes[process.value].first ? 0 : steps_[event.value - 1] + 1;
    const EventClass& type = events.class_of(event);
    if (type.linkage == Linkage::Group) {
      EventNumber& after = after_sources[events.group(event).value];
      if (is_send(type.kind)) {
        after = std::max(after, step + 1);
      } else {
        step = std::max(step, after);
      }
    } else if (type.linkage == Linkage::Pair && type.kind == Kind::Receive) {
      step = std::max(step, steps_[events.partner(event).value] + 1);
    }
    steps_[event.value] = step;
    end_ = std::max(end_, step + 1);
  });
}

EventId LogicalTime::event_near(const Process& process, EventNumber step) const {
  const auto first = steps_.begin() + process.first.value;
  return {static_cast<EventNumber>(std::lower_bound(first, first + process.event_count - 1, step) - steps_.begin())};
}

}  // namespace clew::cli::view
