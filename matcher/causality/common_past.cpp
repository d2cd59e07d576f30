#include "matcher/causality/common_past.hpp"

#include <algorithm>

#include "store/base/cpu_executor.hpp"
#include "store/base/interrupt.hpp"

namespace clew::causality {

class CommonPast::Writer {
 public:
  Writer(const TraceView& trace, const EventGroups& groups, CommonPast& past)
      : trace_(trace), past_(past), at_send_(trace.event_count), hyperedges_(trace.group_count) {
    for (uint32_t group = 0; group < groups.size(); ++group) {
      for (const Stretch& stretch : groups.of({group})) heads_.emplace_back(stretch.first, GroupNumber{group});
      groups_.push_back({no_clock, static_cast<uint32_t>(groups.of({group}).size())});
    }
    std::ranges::stable_sort(heads_, {}, &Head::first);
    for (const Process& process : std::span(trace.processes, trace.process_count)) {
      cursors_.push_back({process.first, std::ranges::lower_bound(heads_, process.first, {}, &Head::first)});
    }
  }

  /// The processes take short turns, so that few messages are under way at a time.
  void write() {
    constexpr uint32_t turn = 64;
    std::vector<ProcessIndex> unfinished;
    unfinished.reserve(trace_.process_count);
    for (uint32_t process = 0; process < trace_.process_count; ++process) unfinished.push_back({process});
    while (!unfinished.empty()) {
      throw_if_interrupted();
      std::erase_if(unfinished, [&](ProcessIndex index) {
        const Process& process = trace_.processes[index.value];
        const EventNumber end = process.first.value + process.event_count;
        run_to({index, {std::min(cursors_[index.value].next.value + turn, end)}});
        return cursors_[index.value].next.value == end;
      });
    }
  }

 private:
  static constexpr uint32_t no_clock = UINT32_MAX;
  using Head = std::pair<EventId, GroupNumber>;

  struct Cursor {
    EventId next;
    std::vector<Head>::const_iterator head;
  };
  struct Goal {
    ProcessIndex process;
    EventId end;
  };
  /// A clock that several events share, and how many have yet to use it.
  struct Shared {
    uint32_t clock = no_clock;
    uint32_t left = 0;
  };

  void run_to(Goal first) {
    for (goals_.push_back(first); !goals_.empty();) {
      const Goal goal = goals_.back();
      EventId& next = cursors_[goal.process.value].next;
      if (next >= goal.end) {
        goals_.pop_back();
      } else if (!demand_sources(next)) {
        take(goal.process, next);
        ++next.value;
      }
    }
  }

  /// Makes goals of the sources that a receive still lacks. False if there are none.
  bool demand_sources(EventId event) {
    const EventClass& type = trace_.class_of(event);
    if (type.kind != Kind::Receive) return false;
    // Only the first receive of a hyperedge looks. The trace has no cycle, so no other comes before the sources.
    if (type.linkage == Linkage::Group) {
      Shared& hyperedge = hyperedges_[trace_.group(event).value];
      if (hyperedge.left != 0) return false;
      hyperedge.left = trace_.groups.size(trace_.group(event), Side::Targets);
    }
    const size_t before = goals_.size();
    trace_.for_each_other_end(event, [&](EventId source) {
      const ProcessIndex sender = trace_.process_index(source);
      if (cursors_[sender.value].next <= source) goals_.push_back({sender, {source.value + 1}});
    });
    return goals_.size() != before;
  }

  void take(ProcessIndex process, EventId event) {
    const EventClass& type = trace_.class_of(event);
    if (type.kind == Kind::Receive && type.linkage != Linkage::None) receive(process, event, type.linkage);
    for (auto& head = cursors_[process.value].head; head != heads_.end() && head->first == event; ++head) {
      Shared& group = groups_[head->second.value];
      contribute(group.clock, Action::Lower, process, event);
      if (--group.left != 0) continue;
      past_.tape_.push_back({Action::Report, process, group.clock, head->second.value});
      unused_.push_back(group.clock);
    }
    if (!is_send(type.kind) || trace_.hyperedge_size(event, Side::Targets) == 0) return;
    at_send_[event.value] = no_clock;
    uint32_t& clock =
        type.linkage == Linkage::Pair ? at_send_[event.value] : hyperedges_[trace_.group(event).value].clock;
    contribute(clock, Action::Raise, process, {event.value + 1});
  }

  void receive(ProcessIndex process, EventId event, Linkage linkage) {
    Shared pair;
    if (linkage == Linkage::Pair) pair = {at_send_[trace_.partner(event).value], 1};
    Shared& message = linkage == Linkage::Pair ? pair : hyperedges_[trace_.group(event).value];
    if (message.clock == no_clock) return;
    past_.tape_.push_back({Action::Merge, process, message.clock, event.value});
    if (--message.left == 0) unused_.push_back(message.clock);
  }

  void contribute(uint32_t& clock, Action action, ProcessIndex process, EventId own_entry) {
    if (clock == no_clock) {
      if (unused_.empty()) unused_.push_back(static_cast<uint32_t>(past_.clock_count_++));
      clock = unused_.back();
      unused_.pop_back();
      action = Action::Store;
    }
    past_.tape_.push_back({action, process, clock, own_entry.value});
  }

  const TraceView& trace_;
  CommonPast& past_;
  std::vector<Head> heads_;  ///< Each group's first event on each of its processes.
  std::vector<Cursor> cursors_;
  std::vector<Goal> goals_;
  std::vector<uint32_t> at_send_;
  std::vector<Shared> hyperedges_;
  std::vector<Shared> groups_;
  std::vector<uint32_t> unused_;
};

CommonPast::CommonPast(const TraceView& trace, const EventGroups& groups)
    : process_count_(trace.process_count), clock_count_(trace.process_count) {
  Writer(trace, groups, *this).write();
}

size_t CommonPast::replay_width(size_t widest) const {
  constexpr size_t clock_memory = size_t{1} << 30;
  return std::clamp<size_t>(clock_memory / CpuExecutor().worker_count() / (clock_count_ * sizeof(EventId)), 1, widest);
}

void CommonPast::replay(std::span<const ProcessIndex> processes, const Visit& visit) const {
  using Signed = std::make_signed_t<EventNumber>;
  const size_t width = processes.size();
  std::vector<size_t> columns(process_count_, width);
  for (size_t column = 0; column < width; ++column) columns[processes[column].value] = column;
  std::vector<EventId> clocks(clock_count_ * width);

  for (const Step& step : tape_) {
    EventId* const own = &clocks[step.process.value * width];
    EventId* const spare = &clocks[step.spare * width];
    if (step.action == Action::Report) {
      throw_if_interrupted();
      visit({static_cast<uint32_t>(step.number)}, {spare, width});
      continue;
    }
    const auto combine = [width](EventId* into, const EventId* from, auto choose) {
#pragma omp simd
      for (size_t column = 0; column < width; ++column) {
        // Event numbers fit, and every processor compares signed vectors.
        into[column].value = choose(static_cast<Signed>(into[column].value), static_cast<Signed>(from[column].value));
      }
    };
    const auto larger = [](Signed a, Signed b) { return a > b ? a : b; };
    if (const size_t column = columns[step.process.value]; column != width) own[column] = {step.number};
    if (step.action == Action::Store) std::copy_n(own, width, spare);
    if (step.action == Action::Raise) combine(spare, own, larger);
    if (step.action == Action::Lower) combine(spare, own, [](Signed a, Signed b) { return a < b ? a : b; });
    if (step.action == Action::Merge) combine(own, spare, larger);
  }
}

}  // namespace clew::causality
