#pragma once

#include "store/trace/trace.hpp"

namespace clew::bench {

/// The halo trace as the recorder would have it: in each step four wildcard `Irecv`s, four `Send`s and a `Waitall`.
/// It is a correct program, but every rule for messages has to look at all of it.
Trace as_recorded(const Trace& halo);

}  // namespace clew::bench
