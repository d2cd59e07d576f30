// Whether a send comes after a wildcard was served, where a short search back from the send shows that.
#pragma once

#include "matcher/diagnose/run.hpp"

namespace clew::diagnose {

/// Whether a send comes after one of the two events that show a wildcard to be served.
struct Question {
  /// The first such event on its process; and that again, or what follows the end of its synchronous send.
  std::array<EventId, 2> proofs;
  EventId rival;
  EventId wildcard;
};

class PastSearch {
 public:
  explicit PastSearch(const Run& run);

  /// Removes some of the questions whose answer is yes. Which ones depends on the team, all of which calls it.
  void sift(std::vector<Question>& questions) const;

 private:
  struct Sighting {
    bool found = false;
    std::optional<GroupId> nearest = {};  ///< The first group that the search met.
  };

  /// It keeps to the own events.
  Sighting search(const Question& question) const;
  /// Whether an own source of the group is `event`, or follows it on its process.
  bool has_source_from(GroupId group, EventId event) const;

  const Run& run_;
  std::vector<EventId> sources_;  ///< The own ones, group after group.
  std::vector<EventNumber> offsets_{0};
};

}  // namespace clew::diagnose
