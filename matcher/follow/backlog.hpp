#pragma once

#include <unordered_map>

#include "matcher/engine/engine.hpp"
#include "matcher/patterns.hpp"

namespace clew {

/// One snapshot of a growing trace, with patterns compiled for it and an engine on it.
struct Round {
  const Trace& trace;
  const Patterns& patterns;
  Engine& engine;

  Outlook foresee(const Program& chain, const Bitmap& among, Certainty certainty) const;
};

/// Events that have no answer.
struct Unanswered {
  uint64_t waiting = 0;
  uint64_t left_window = 0;

  uint64_t total() const { return waiting + left_window; }
  friend Unanswered operator+(Unanswered a, Unanswered b) {
    return {a.waiting + b.waiting, a.left_window + b.left_window};
  }
};

/// The events about which one question is still open, from snapshot to snapshot.
class Backlog {
 public:
  /// Those that wait in it. The ones that have left the window are counted, and never due again.
  Bitmap waiting(const Trace& trace);
  /// The same, and every event that is new.
  Bitmap due(const Trace& trace);
  /// From now on just these wait.
  void keep(const Trace& trace, const Bitmap& events);

  Unanswered unanswered() const { return unanswered_; }

 private:
  struct OfProcess {
    uint64_t next_index = 0;
    std::vector<uint64_t> indexes;
  };

  std::unordered_map<int64_t, OfProcess> processes_;  ///< By pid.
  Unanswered unanswered_;
};

/// Calls `visit(event)` on the set bits of a bitmap on the host, ascending.
template <class Visit>
void for_each_event(const Bitmap& events, Visit visit) {
  for (size_t word = 0; word < events.size(); ++word) {
    for (uint64_t rest = events[word]; rest != 0; rest &= rest - 1) {
      visit(EventId{static_cast<EventNumber>(64 * word + lowest_one(rest))});
    }
  }
}

}  // namespace clew
