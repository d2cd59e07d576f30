#pragma once

#include "store/formats/recording/event_writer.hpp"

namespace clew::recording {

/// The messages that a thread's probes have found, until receives are posted for them. What a probe asked for is what
/// chose the message, so the receive inherits its wildcards.
class ProbedMessages {
 public:
  /// `found` has the message's source and tag. `events` are those of the thread so far.
  void add(const wire::Signature& found, int64_t events) {
    constexpr size_t most = 1024;
    const auto same = std::ranges::find_if(probes_, [&](const Probe& probe) { return probe.serves(found); });
    if (same != probes_.end()) {
      // The last wildcard is the one that could have chosen otherwise.
      if ((found.flags & wire::flag::any_source) != 0) same->events = events;
      same->found.flags |= found.flags;
      return;
    }
    if (probes_.size() == most) probes_.erase(probes_.begin());
    probes_.push_back({found, events});
  }

  /// A receive with a wildcard may take any of several, so all of those are forgotten.
  void hand_over(Operation& receive) {
    const auto serves = [&](const Probe& probe) { return probe.serves(receive.call); };
    const auto first = std::ranges::find_if(probes_, serves);
    if (first == probes_.end()) return;
    receive.probed = true;
    if (receive.call.peer != wire::none) receive.events_before_probe = first->events;
    receive.call.flags |= first->found.flags;
    std::erase_if(probes_, serves);
  }

 private:
  struct Probe {
    wire::Signature found;
    int64_t events;

    bool serves(const wire::Signature& call) const {
      return call.comm == found.comm && (call.peer == wire::none || call.peer == found.peer) &&
             (call.tag == wire::none || call.tag == found.tag);
    }
  };

  std::vector<Probe> probes_;
};

}  // namespace clew::recording
