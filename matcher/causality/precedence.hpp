// Whether some event of one group happens before some event of another, without vector clocks.
//
// All the events that will be asked about are given once, in a list, and each event gets a stage: the position of the
// first of them that it happens before, or is. Stages never fall along happens-before. So a walk back from one group
// can stop below the lowest stage of the other. If the list is roughly in causal order, as a match's is, the walk
// between two neighbours covers only what lies between them.
#pragma once

#include <optional>

#include "matcher/causality/event_groups.hpp"
#include "matcher/causality/past.hpp"

namespace clew::causality {

/// Two events of which the first happens before the second.
struct Link {
  EventId earlier;
  EventId later;
};

/// All of a group that matters for order.
struct Extent {
  std::vector<Stretch> stretches;
  EventNumber least_stage = no_event_number;
};

class Precedence {
 public:
  /// The view has the links.
  Precedence(const TraceView& trace, std::span<const EventId> events);

  /// They are among those that the constructor was given.
  Extent extent_of(std::span<const EventId> events);

  std::optional<Link> link(const Extent& from, const Extent& to);

  struct LinkedPair {
    size_t from;
    size_t to;
    Link link;
  };
  /// Between any two of them.
  std::optional<LinkedPair> any_link(std::span<const Extent> groups);

  /// How many events and stretches it has visited since it was made.
  uint64_t work() const { return work_; }

 private:
  /// The first event of some group on a process.
  struct First {
    EventId event = no_event();
    size_t group = 0;
  };

  template <class FirstOn>
  std::optional<Link> link_to(const Extent& to, EventNumber least_stage, FirstOn first_on);

  const TraceView& trace_;
  Past past_;
  Buffer<EventNumber> stages_;
  // By process, and as new between calls.
  std::vector<uint32_t> stretch_numbers_;
  std::vector<std::array<First, 2>> firsts_;
  uint64_t work_ = 0;
};

}  // namespace clew::causality
