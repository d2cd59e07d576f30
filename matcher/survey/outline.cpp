#include "matcher/survey/outline.hpp"

#include <map>

#include "store/base/cpu_executor.hpp"

namespace clew::survey {

std::vector<Behaviour> outline(std::span<const Process> processes, const Words& words, size_t most_steps) {
  std::vector<Folded> courses(processes.size());
  CpuExecutor().run_workers(processes.size(), [&](size_t index) {
    const EventNumber first = processes[index].first.value;
    const auto word_at = [&](size_t i) { return words.of({static_cast<EventNumber>(first + i)}); };
    courses[index] = fold_loops(processes[index].event_count, word_at, most_steps);
  });

  std::vector<Behaviour> behaviours;
  std::map<uint64_t, size_t> by_shape;
  for (size_t index = 0; index < processes.size(); ++index) {
    const Process& process = processes[index];
    Folded& course = courses[index];
    const auto [entry, is_new] = by_shape.try_emplace(course.shape, behaviours.size());
    if (is_new || !are_alike(behaviours[entry->second].course.steps, course.steps)) {
      behaviours.push_back({{process.pid}, process.event_count, process.event_count, std::move(course)});
      continue;
    }
    Behaviour& known = behaviours[entry->second];
    known.pids.push_back(process.pid);
    known.fewest_events = std::min(known.fewest_events, process.event_count);
    known.most_events = std::max(known.most_events, process.event_count);
    widen_counts(known.course.steps, course.steps);
  }
  return behaviours;
}

}  // namespace clew::survey
