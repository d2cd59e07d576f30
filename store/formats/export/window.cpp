#include "store/formats/export/window.hpp"

#include <algorithm>
#include <unordered_set>

namespace clew {

std::vector<EventId> events_around(const TraceView& trace, EventId centre, uint64_t radius) {
  std::vector<EventId> events{centre};
  std::unordered_set<EventNumber> reached{centre.value};
  std::unordered_set<uint32_t> crossed;  // Sides of groups, each of which is listed once.
  const auto reach = [&](EventId event) {
    if (reached.insert(event.value).second) events.push_back(event);
  };
  for (size_t next = 0; radius != 0 && next < events.size(); --radius) {
    for (const size_t end = events.size(); next < end; ++next) {
      const EventId event = events[next];
      if (trace.predecessor_count(event) != 0) reach({event.value - 1});
      if (event.value + 1 != trace.process_end(event)) reach({event.value + 1});
      const EventClass& type = trace.class_of(event);
      if (type.linkage != Linkage::Group ||
          crossed.insert(row_key(trace.group(event), side_of(type.kind)).value).second) {
        trace.for_each_other_end(event, reach);
      }
    }
  }
  std::ranges::sort(events);
  return events;
}

}  // namespace clew
