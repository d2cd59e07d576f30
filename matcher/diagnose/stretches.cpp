#include "matcher/diagnose/stretches.hpp"

namespace clew::diagnose {

std::span<const Process> common_part(std::span<const Process> one, std::span<const Process> other) {
  const Process* const begin = std::max(one.data(), other.data());
  return {begin, std::max(begin, std::min(one.data() + one.size(), other.data() + other.size()))};
}

std::vector<Stretch> own_stretches(const Run& run) {
  constexpr EventNumber most_stretches = 64;
  constexpr EventNumber least_events = 1 << 16;
  const EventNumber wanted = std::max<EventNumber>(run.trace.event_count() / most_stretches, least_events);
  std::vector<Stretch> stretches;
  StretchId id{0};
  for (std::span<const Process> rest = run.processes(); !rest.empty(); ++id.value) {
    size_t size = 1;
    while (size < rest.size() && rest[size].first.value - rest[0].first.value < wanted) ++size;
    const std::span<const Process> own = common_part(rest.first(size), run.own.processes());
    if (!own.empty()) stretches.push_back({id, own});
    rest = rest.subspan(size);
  }
  return stretches;
}

}  // namespace clew::diagnose
