// What searches on different ranks say to each other. Events go by their numbers in the trace.
#pragma once

#include "matcher/engine/budget.hpp"
#include "matcher/program/instruction.hpp"
#include "matcher/ranks/team.hpp"

namespace clew::ranks {

/// A question's number, among those that its rank has asked in this batch.
using Ticket = Id<struct TicketTag>;
/// A match's position in the batch that is being listed.
using MatchNumber = Id<struct MatchNumberTag>;

/// The rest of a chain's innermost scope, from the other end of a message on.
struct Leg {
  Address follow = 0;
  bool to_group = false;
  EventNumber destination = 0;  ///< The receive, or the group.
  EventId origin = {};          ///< Where the whole match starts.
};

enum class Letter : uint8_t {
  Question,  ///< A Ticket, a Leg and its baggage: does it match?
  Reply,     ///< A Reply, and the events taken if a side trip must pass over them.
  Errand,    ///< A MatchNumber, a Leg and its baggage: it matches, so report its events.
  Events,    ///< A MatchNumber, and some of its events.
};

struct Reply {
  Ticket ticket;
  bool accepted;
  bool influenced;  ///< A block had a say.
  uint64_t steps;
};

/// Thrown on all ranks at once, which stay in step.
struct GaveUp {
  enum class Cause : uint8_t { BudgetOfOne, BudgetOfAll, Room };

  Cause cause;
  EventId start;
  engine::Budget budget;
};

}  // namespace clew::ranks
