// What happens before all events of a group, for many groups at once and without a vector clock on every event.
//
// The trace is written once as a tape of clock operations, in an order that agrees with happens-before. A replay of the
// tape keeps a clock only for each process, each message under way and each group that has begun, and of each clock
// only the entries of a few processes. So the memory is bounded by how few, and replays can run side by side.
#pragma once

#include <deque>
#include <functional>

#include "matcher/causality/event_groups.hpp"

namespace clew::causality {

class CommonPast {
 public:
  /// `bounds[i]` is for the i-th process of the replay: its events below that number, and no others, happen before
  /// every event of the group.
  using Visit = std::function<void(GroupNumber, std::span<const EventId> bounds)>;

  /// The view has the links.
  CommonPast(const TraceView& trace, const EventGroups& groups);

  /// How many processes a replay can be given, up to `widest`, if one runs on each thread.
  size_t replay_width(size_t widest) const;

  /// Visits every group, always in the same order. In it, a group comes after those that happen wholly before it.
  void replay(std::span<const ProcessIndex> processes, const Visit& visit) const;

 private:
  enum class Action : uint8_t { Store, Raise, Lower, Merge, Report };

  /// Between the clock of a process and a spare clock.
  struct Step {
    Action action;
    ProcessIndex process;
    uint32_t spare;
    EventNumber number;  ///< The process's own entry; for Report, the group.
  };
  class Writer;

  std::deque<Step> tape_;
  uint32_t process_count_;
  size_t clock_count_;
};

}  // namespace clew::causality
