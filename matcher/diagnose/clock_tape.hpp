// A member's part of the run as a tape of operations on vector clocks. They follow happens-before, and that a
// synchronous send ends only after its receive was posted.
//
// There is a clock for each own process, and a spare one for each message under way. The tape says nothing of their
// entries, so it can be played for a few processes at a time.
#pragma once

#include <deque>

#include "matcher/diagnose/holds.hpp"

namespace clew::diagnose {

/// The own processes' come first.
using ClockId = Id<struct ClockTag>;

struct ClockTape {
  enum class Action : uint8_t {
    Copy,
    Raise,
    Export,    ///< Sends `clock` to a member.
    Import,    ///< Sets `clock` to the next that a member has sent.
    Exchange,  ///< What has been exported travels. All members' tapes have as many of these.
    Report,    ///< `clock` is that of the next of the `reported` events.
  };

  struct Step {
    Action action;
    ClockId clock;
    uint32_t other;  ///< The clock into which it is copied or raised, or the member.
    EventId next;    ///< For a process's clock, its own entry: the events below that one have happened.
  };

  std::deque<Step> steps;
  std::vector<size_t> reported;  ///< Positions in the list of watched events.
  uint32_t clock_count = 0;
  bool omits_holds = false;  ///< Too many seemed to form circles, so it has none of their call sites'.
};

/// All members write theirs together. `watched` are own events.
ClockTape write_clock_tape(const Run& run, const Holds& holds, const std::vector<EventId>& watched);

}  // namespace clew::diagnose
