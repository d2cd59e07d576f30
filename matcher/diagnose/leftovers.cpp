#include "matcher/diagnose/leftovers.hpp"

#include <algorithm>

namespace clew::diagnose {
namespace {

using Envelope = Leftovers::Envelope;

bool is_leftover(const EventClass& type, const Operation& operation) {
  return type.linkage == Linkage::None && type.kind != Kind::User &&
         (operation.is_message() || operation.family == Family::Other);
}

bool takes_sender(const Envelope& asked, const Envelope& sent) {
  return asked.sender.value == absent || asked.sender == sent.sender;
}

bool takes_tag(const Envelope& asked, const Envelope& sent) { return asked.tag == absent || asked.tag == sent.tag; }

/// Nothing unless they differ in exactly one thing.
std::optional<NearMiss::Difference> sole_difference(const Envelope& asked, const Envelope& sent) {
  const std::array agrees{takes_tag(asked, sent), asked.comm == sent.comm, takes_sender(asked, sent),
                          asked.receiver == sent.receiver};
  if (std::ranges::count(agrees, false) != 1 || sent.receiver.value == absent) return std::nullopt;
  return static_cast<NearMiss::Difference>(std::ranges::find(agrees, false) - agrees.begin());
}

bool is_nearer(std::optional<NearMiss::Difference> difference, const std::optional<NearMiss>& best) {
  return difference && (!best || *difference < best->difference);
}

}  // namespace

Leftovers::Leftovers(const Run& run) : run_(run) {
  if (run.has_class(is_leftover)) {
    collect();
    if (!run.team.is_alone()) send_to_leader();
  }
  if (run.team.leads()) serve_open_receives();
}

Envelope Leftovers::envelope_of(EventId event, const EventClass& type, Pid peer, int64_t comm, int64_t tag) const {
  const Rank own{run_.outline.process_of(event).rank};
  const Rank other = run_.rank_of(peer);
  if (tag == absent) tag -= type.name.value;  // A log may have names in place of tags.
  return is_send(type.kind) ? Envelope{other, comm, own, tag} : Envelope{own, comm, other, tag};
}

Envelope Leftovers::envelope_of(EventId event) const {
  const auto value = [&](AttributeId id) { return run_.trace.value(column::of(id), event); };
  return envelope_of(event, run_.trace.class_of(event), {value(attribute::peer)}, value(attribute::comm),
                     value(attribute::tag));
}

Envelope Leftovers::envelope_of(const OpenCall& call) const {
  return {run_.rank_of(call.pid), value_of(call, "comm"), run_.rank_of({value_of(call, "peer")}),
          value_of(call, "tag")};
}

void Leftovers::collect() {
  const Values peers = run_.values("peer");
  const Values comms = run_.values("comm");
  const Values tags = run_.values("tag");
  const Values cancelled = run_.values("cancelled");
  for (EventId event = run_.own.first(); run_.own.has(event); ++event.value) {
    const EventClass& type = run_.own.class_of(event);
    if (!is_leftover(type, run_.operation(event)) || cancelled[event] == 1) continue;
    const Envelope envelope = envelope_of(event, type, {peers[event]}, comms[event], tags[event]);
    (is_send(type.kind) ? channels_[envelope].sends : unsent_).push_back({event, run_.own.class_id(event)});
    if (!is_send(type.kind)) unserved_.try_emplace(envelope, run_.party(event));
  }
}

void Leftovers::send_to_leader() {
  ranks::Parcel sends;
  for (const auto& [envelope, channel] : std::exchange(channels_, {})) sends.put(envelope).put_list(channel.sends);
  for (ranks::Parcel& parcel : run_.team.tell_leader(std::move(sends))) {
    while (!parcel.exhausted()) {
      std::vector<End>& all = channels_[parcel.take<Envelope>()].sends;
      std::ranges::copy(parcel.take_list<End>(), std::back_inserter(all));
    }
  }
  ranks::Parcel receives;
  for (const auto& [envelope, receive] : std::exchange(unserved_, {})) receives.put(envelope).put(*receive.event);
  for (ranks::Parcel& parcel : run_.team.tell_leader(std::move(receives))) {
    while (!parcel.exhausted()) {
      const auto envelope = parcel.take<Envelope>();
      unserved_.try_emplace(envelope, run_.party(parcel.take<EventId>()));
    }
  }
  unsent_ = ranks::gather_on_leader(run_.team, std::move(unsent_));
}

std::vector<Leftovers::FirstSend> Leftovers::first_sends() const {
  std::vector<FirstSend> firsts;
  firsts.reserve(channels_.size());
  for (const auto& [envelope, channel] : channels_) firsts.push_back({envelope, channel.sends.front().event});
  return ranks::gather_on_all(run_.team, std::move(firsts));
}

// Which message a wildcard got is not known. It leaves those that other receives need, if it can.
Leftovers::Channel* Leftovers::channel_for(const Envelope& asked) {
  const Envelope last{asked.receiver, asked.comm, asked.sender.value == absent ? Rank{INT64_MAX} : asked.sender,
                      asked.tag == absent ? INT64_MAX : asked.tag};
  Channel* needed = nullptr;
  for (auto entry = channels_.lower_bound(asked); entry != channels_.end() && entry->first <= last; ++entry) {
    auto& [sent, channel] = *entry;
    if (!takes_tag(asked, sent) || channel.rest().empty()) continue;
    if (channel.rest().size() > channel.wanted) return &channel;
    if (needed == nullptr) needed = &channel;
  }
  return needed;
}

void Leftovers::serve_open_receives() {
  std::vector<const OpenCall*> receives;
  // A process posted its requests before the call in which it stands.
  for (const bool posted : {true, false}) {
    for (const OpenCall& call : run_.trace.notes().open_calls) {
      if (value_of(call, "receiving") == 1 && (call.state == OpenCall::State::Posted) == posted)
        receives.push_back(&call);
    }
  }
  for (const OpenCall* call : receives) {
    if (const auto own = channels_.find(envelope_of(*call)); own != channels_.end()) ++own->second.wanted;
  }
  for (const OpenCall* call : receives) {
    const Envelope asked = envelope_of(*call);
    if (const auto own = channels_.find(asked); own != channels_.end()) --own->second.wanted;
    Channel* const channel = channel_for(asked);
    if (channel == nullptr) {
      unserved_.try_emplace(asked, Party{call->pid, {}, call});
      continue;
    }
    served_[call] = channel->rest().front().event;
    if (operation_named(call->op).family != Family::Probe) ++channel->taken;
  }
}

bool Leftovers::is_unwanted(EventId send) const {
  const auto channel = channels_.find(envelope_of(send));
  return channel != channels_.end() && std::ranges::binary_search(channel->second.rest(), send, {}, &End::event);
}

std::optional<NearMiss> Leftovers::near_miss_of_send(const Party& send) const {
  std::optional<NearMiss> best;
  const Envelope sent = envelope_of(*send.event);
  for (const auto& [asked, receive] : unserved_) {
    if (const auto difference = sole_difference(asked, sent); is_nearer(difference, best))
      best = {send, receive, *difference};
  }
  return best;
}

std::optional<NearMiss> Leftovers::near_miss_of_receive(const Party& receive) const {
  std::optional<NearMiss> best;
  const Envelope asked = receive.call != nullptr ? envelope_of(*receive.call) : envelope_of(*receive.event);
  for (const auto& [sent, channel] : channels_) {
    const auto difference = sole_difference(asked, sent);
    if (!channel.rest().empty() && is_nearer(difference, best))
      best = {run_.party(channel.rest().front().event), receive, *difference};
  }
  return best;
}

}  // namespace clew::diagnose
