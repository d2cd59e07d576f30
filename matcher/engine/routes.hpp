// Finds the loops whose rounds leave no choice, such as `(W @ R)+`. From any event there is one way on: its route.
#pragma once

#include "matcher/engine/local_loops.hpp"

namespace clew::engine {

struct RouteLoop {
  struct Atom : GuardedAtom {
    bool arrives = false;  ///< A follow leads to it. For the first atom, that is from the round before.
  };

  std::vector<Atom> atoms;
  Address exit = 0;
  bool ends_with_follow = false;
  bool has_blocks = false;
};

ClassSet multicast_classes(const Trace& trace);

/// By the address of their first atoms. None follows a send that can be a multicast of this trace.
std::map<Address, RouteLoop> find_route_loops(const Program& program, const Trace& trace);

}  // namespace clew::engine
