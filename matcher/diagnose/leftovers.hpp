// The sends without a receive and the receives without a send, and which of them belong together.
#pragma once

#include "matcher/diagnose/run.hpp"

namespace clew::diagnose {

/// The members find them together, and only the leader keeps them.
class Leftovers {
 public:
  /// A receive's wildcards are absent.
  struct Envelope {
    Rank receiver;
    int64_t comm;
    Rank sender;
    int64_t tag;

    friend auto operator<=>(const Envelope&, const Envelope&) = default;
  };

  struct End {
    EventId event;
    ClassId type;
  };

  struct FirstSend {
    Envelope envelope;
    EventId send;
  };

  struct Channel {
    std::vector<End> sends;  ///< Ascending.
    size_t taken = 0;        ///< The first ones went to receives that did not end.
    size_t wanted = 0;       ///< By such receives without a wildcard, which have not had their turn.

    std::span<const End> rest() const { return std::span(sends).subspan(taken); }
  };

  explicit Leftovers(const Run& run);

  const std::map<Envelope, Channel>& channels() const { return channels_; }
  /// Of each channel, in their order. The whole team calls it, and all get them.
  std::vector<FirstSend> first_sends() const;
  /// The events that received from nobody.
  const std::vector<End>& unsent() const { return unsent_; }
  /// The unfinished receives and probes for which a message was there.
  const std::map<const OpenCall*, EventId>& served() const { return served_; }
  /// No receive has been posted for it.
  bool is_unwanted(EventId send) const;

  std::optional<NearMiss> near_miss_of_send(const Party& send) const;
  std::optional<NearMiss> near_miss_of_receive(const Party& receive) const;

 private:
  Envelope envelope_of(EventId event, const EventClass& type, Pid peer, int64_t comm, int64_t tag) const;
  Envelope envelope_of(EventId event) const;
  Envelope envelope_of(const OpenCall& call) const;
  void collect();
  void send_to_leader();
  void serve_open_receives();
  Channel* channel_for(const Envelope& asked);

  const Run& run_;
  std::map<Envelope, Channel> channels_;
  std::vector<End> unsent_;
  std::map<const OpenCall*, EventId> served_;
  std::map<Envelope, Party> unserved_;  ///< The first receive for each.
};

}  // namespace clew::diagnose
