#pragma once

#include <boost/container_hash/hash.hpp>
#include <deque>
#include <unordered_map>

#include "matcher/ranks/task.hpp"

namespace clew::ranks {

/// Tells journeys apart, whatever match they are for.
struct JourneyKey {
  Baggage words;

  explicit JourneyKey(const Journey& journey, MatchNumber match = {}) : words(journey.baggage) {
    const Leg& leg = journey.leg;
    words.push_back(static_cast<int64_t>(uint64_t{leg.follow} << 41 | uint64_t{leg.to_group} << 40 | leg.destination));
    words.push_back(match.value);
  }

  friend bool operator==(const JourneyKey&, const JourneyKey&) = default;

  struct Hash {
    size_t operator()(const JourneyKey& key) const { return boost::hash_range(key.words.begin(), key.words.end()); }
  };
};

/// Whether a journey matches. It is asked once in a batch, however many tasks want to know.
struct Question {
  Address follow = 0;
  EventId memo_event = {};  ///< Under which the answer is kept for later batches.
  bool any_will_do = false;
  uint32_t replies_due = 0;
  std::vector<Task*> waiting;

  bool accepted = false;
  bool influenced = false;
  Rank accepter = {};
  uint64_t steps = 0;
  std::vector<EventNumber> trail;  ///< In near numbers.

  /// Of several ranks that accept for `@?`, the lowest has the first receiver.
  void add(Rank from, const Reply& reply, std::vector<EventNumber> taken) {
    --replies_due;
    influenced |= reply.influenced;
    steps += reply.steps;
    if (!any_will_do) {
      accepted = accepted && reply.accepted;
      trail.insert(trail.end(), taken.begin(), taken.end());
    } else if (reply.accepted && (!accepted || from < accepter)) {
      accepted = true;
      accepter = from;
      trail = std::move(taken);
    }
  }
};

class Questions {
 public:
  /// The journey's ticket, and whether it is new.
  std::pair<Ticket, bool> find_or_add(const Journey& journey) {
    const auto [entry, added] = tickets_.try_emplace(JourneyKey(journey), Ticket{static_cast<uint32_t>(all_.size())});
    if (added) all_.emplace_back();
    return {entry->second, added};
  }

  Question& operator[](Ticket ticket) { return all_[ticket.value]; }
  size_t size() const { return all_.size(); }

 private:
  std::unordered_map<JourneyKey, Ticket, JourneyKey::Hash> tickets_;
  std::deque<Question> all_;
};

}  // namespace clew::ranks
