#pragma once

#include <optional>

#include "store/base/cpu_executor.hpp"
#include "store/trace/trace_view.hpp"

namespace clew {

/// The first event for which `test` holds, sought on all threads of the host. The stretch that is searched doubles,
/// so the cost follows how far in that event stands.
template <class Test>
std::optional<EventId> find_event(const TraceView& trace, Test test) {
  constexpr size_t first_stretch = 4096;
  const CpuExecutor cpu;
  for (size_t begin = 0; begin < trace.event_count; begin += begin + first_stretch) {
    const size_t size = std::min(begin + first_stretch, trace.event_count - begin);
    const auto holds = [&](size_t offset) { return test(EventId{static_cast<EventNumber>(begin + offset)}); };
    if (cpu.sum(size, holds) == 0) continue;
    size_t offset = 0;
    while (!holds(offset)) ++offset;
    return EventId{static_cast<EventNumber>(begin + offset)};
  }
  return std::nullopt;
}

}  // namespace clew
