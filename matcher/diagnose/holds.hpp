// The sends that keep their process waiting until a receive is posted.
#pragma once

#include "matcher/diagnose/run.hpp"

namespace clew::diagnose {

/// When a receive was posted.
struct Posting {
  EventId before = no_event();  ///< Or the trace does not say.
  bool blocks = false;
};

/// The process of `send` gets to the event `before` only once one of the send's receives has been posted.
struct Hold {
  EventId before;
  EventId send;
  Posting posting;
};

/// By own process, in the order in which they come. It may be empty if no member has any.
using Holds = std::vector<std::vector<Hold>>;

/// Those of the sends in that mode or a stricter one.
Holds list_holds(const Run& run, SendMode least);

/// The first event of its process after the end of a send, if there is one and the send says which.
std::optional<EventId> event_after_send(const Run& run, EventId send, Values completed_events);

}  // namespace clew::diagnose
