// Without times, the critical path is the one with the most messages.

#include "matcher/diagnose/rules.hpp"
#include "matcher/diagnose/schedule.hpp"

namespace clew::diagnose {
namespace {

/// An event, and the most messages on any way to it.
struct Reached {
  EventId event = no_event();
  EventNumber depth = 0;

  /// Of equally deep ones the lowest wins, so that the order in which they come does not matter.
  bool improve(const Reached& other) {
    if (other.depth < depth || (other.depth == depth && other.event >= event)) return false;
    *this = other;
    return true;
  }
};

class Depths : public Onlooker {
 public:
  explicit Depths(const Run& run)
      : own_(run.own),
        alone_(run.team.is_alone()),
        depths_(host_buffer<EventNumber>(own_.count())),
        deepest_sources_(run.outline.group_count),
        messages_(run.team.size()) {}

  EventNumber of(EventId event) const { return depths_[own_.offset(event)]; }

  EventId deepest_source(EventId receive) const {
    const bool is_paired = own_.class_of(receive).linkage == Linkage::Pair;
    return is_paired ? own_.partner(receive) : deepest_sources_[own_.group(receive).value].event;
  }

  void run(ProcessIndex /*process*/, EventId event, bool is_first) {
    const EventClass& type = own_.class_of(event);
    EventNumber depth = is_first ? 0 : of({event.value - 1});
    if (type.kind == Kind::Receive && type.linkage == Linkage::Pair) {
      const EventId send = own_.partner(event);
      depth = std::max(depth, of(own_.has(send) ? send : event) + 1);
    } else if (type.linkage == Linkage::Group) {
      Reached& deepest = deepest_sources_[own_.group(event).value];
      if (type.kind == Kind::Receive) {
        if (deepest.event != no_event()) depth = std::max(depth, deepest.depth + 1);
      } else if (deepest.improve({event, depth}) && !alone_) {
        multicasts_.push_back({own_.group(event), deepest});
      }
    } else if (!alone_ && type.linkage == Linkage::Pair && !own_.has(own_.partner(event))) {
      messages_[own_.owner(own_.partner(event)).value].push_back({own_.partner(event), depth});
    }
    depths_[own_.offset(event)] = depth;
  }

  void send_mail(ranks::Parcels& outgoing) {
    for (size_t member = 0; member < outgoing.size(); ++member) {
      outgoing[member].put_list(messages_[member]).put_list(multicasts_);
      messages_[member].clear();
    }
    multicasts_.clear();
  }

  void take_mail(ranks::Rank /*sender*/, ranks::Parcel& mail) {
    for (const auto& [receive, depth] : mail.take_list<Reached>()) depths_[own_.offset(receive)] = depth;
    for (const auto& [group, source] : mail.take_list<Multicast>()) deepest_sources_[group.value].improve(source);
  }

 private:
  struct Multicast {
    GroupId group;
    Reached source;
  };

  const OwnEvents& own_;
  bool alone_;
  Buffer<EventNumber> depths_;            ///< Until it runs, a receive from another member has the depth of its send.
  std::vector<Reached> deepest_sources_;  ///< By group.
  std::vector<std::vector<Reached>> messages_;  ///< For each member: its receives, with the depths of their sends.
  std::vector<Multicast> multicasts_;
};

}  // namespace

void find_longest_chain(const Run& run, Findings& findings) {
  Depths depths(run);
  Schedule(run, {}).advance(depths);
  Reached last;
  for (const Process& process : run.own.processes()) {
    if (const EventId own{end_of(process) - 1}; process.event_count != 0) last.improve({own, depths.of(own)});
  }
  for (const Reached& other : ranks::gather_on_all(run.team, std::vector{last})) last.improve(other);
  if (last.depth == 0) return;

  struct Walker {
    EventId at;
  };
  const Walker first = walk(run, Walker{last.event}, [&](Walker& walker) {
    const EventId event = walker.at;
    if (depths.of(event) == 0) return false;
    const EventId before{event.value - 1};
    const bool is_inherited = run.outline.predecessor_count(event) != 0 && depths.of(before) == depths.of(event);
    walker.at = is_inherited ? before : depths.deepest_source(event);
    return true;
  });
  if (!run.team.leads()) return;
  findings.add({.fault = Fault::LongestChain,
                .parties = {run.party(first.at), run.party(last.event)},
                .amount = static_cast<double>(last.depth)});
}

}  // namespace clew::diagnose
