#include "matcher/diagnose/holds.hpp"

#include <unordered_map>

namespace clew::diagnose {
namespace {

bool can_hold(const EventClass& type, const Operation& call, SendMode least) {
  return is_send(type.kind) && type.linkage != Linkage::None && call.mode >= least;
}

Posting posting_of(const Run& run, EventId receive) {
  return {run.posting(receive).value_or(no_event()), run.operation(receive).blocks};
}

/// One for each send, without its posting.
std::vector<Hold> held_sends(const Run& run, const Process& process, SendMode least, Values completed_events,
                             Values requests) {
  std::vector<Hold> holds;
  std::unordered_map<int64_t, EventId> open;  // With `record --requests`, a `U_complete` ends each.
  for (EventId event = process.first; event.value < end_of(process); ++event.value) {
    const EventClass& type = run.own.class_of(event);
    if (can_hold(type, run.operation(event), least)) {
      if (const std::optional<EventId> after = event_after_send(run, event, completed_events)) {
        holds.push_back({*after, event, {}});
      } else if (requests[event] != absent) {
        open[requests[event]] = event;
      }
    } else if (type.kind == Kind::User && !open.empty() && run.trace.text(type.op) == "complete") {
      if (const auto send = open.extract(requests[event])) holds.push_back({event, send.mapped(), {}});
    }
  }
  const auto order = [&](const Hold& hold) { return std::pair(hold.before, !run.operation(hold.send).blocks); };
  if (!std::ranges::is_sorted(holds, {}, order)) std::ranges::sort(holds, {}, order);
  return holds;
}

/// What a process's holds need from other processes' owners.
struct Lookups {
  std::vector<EventId> receives;  ///< In the order of the holds.
  std::vector<GroupId> groups;
};

Lookups fill_own_postings(const Run& run, std::vector<Hold>& holds) {
  Lookups lookups;
  for (Hold& hold : holds) {
    if (run.own.class_of(hold.send).linkage == Linkage::Group) {
      lookups.groups.push_back(run.own.group(hold.send));
    } else if (const EventId receive = run.own.partner(hold.send); run.own.has(receive)) {
      hold.posting = posting_of(run, receive);
    } else {
      lookups.receives.push_back(receive);
    }
  }
  return lookups;
}

void fill_foreign_postings(const Run& run, Holds& all, std::vector<Lookups>& lookups) {
  std::vector<EventId> receives;
  for (Lookups& own : lookups) std::ranges::copy(std::exchange(own.receives, {}), std::back_inserter(receives));
  const std::vector<Posting> postings =
      run.ask_owners(receives, [&](EventId receive) { return posting_of(run, receive); });
  auto next = postings.begin();
  for (auto holds = all.begin(); next != postings.end(); ++holds) {
    for (Hold& hold : *holds) {
      const bool is_paired = run.own.class_of(hold.send).linkage == Linkage::Pair;
      if (is_paired && !run.own.has(run.own.partner(hold.send))) hold.posting = *next++;
    }
  }
}

struct Target {
  GroupId group;
  Posting posting;
};

/// By group, and in each as the events are numbered.
std::vector<Target> targets_of(const Run& run, const std::vector<Lookups>& lookups) {
  std::vector<GroupId> groups;
  for (const Lookups& own : lookups) groups.insert(groups.end(), own.groups.begin(), own.groups.end());
  std::ranges::sort(groups);
  groups.erase(std::ranges::unique(groups).begin(), groups.end());
  std::vector<std::vector<Target>> replies;
  for (ranks::Parcel& asked : run.team.tell_all(ranks::Parcel().put_list(groups))) {
    std::vector<Target>& reply = replies.emplace_back();
    for (const GroupId group : asked.take_list<GroupId>()) {
      run.own.for_each_member(group, Side::Targets,
                              [&](EventId target) { reply.push_back({group, posting_of(run, target)}); });
    }
  }
  std::vector<Target> targets = ranks::deliver(run.team, std::move(replies));
  if (!std::ranges::is_sorted(targets, {}, &Target::group)) std::ranges::stable_sort(targets, {}, &Target::group);
  return targets;
}

/// A multicast gets a hold for each target, the last first.
std::vector<Hold> with_each_target(const Run& run, const std::vector<Hold>& holds, const std::vector<Target>& targets) {
  std::vector<Hold> result;
  for (const Hold& hold : holds) {
    if (run.own.class_of(hold.send).linkage == Linkage::Pair) {
      result.push_back(hold);
      continue;
    }
    const auto own = std::ranges::equal_range(targets, run.own.group(hold.send), {}, &Target::group);
    for (auto end = own.end(); end != own.begin(); --end) result.push_back({hold.before, hold.send, end[-1].posting});
  }
  return result;
}

}  // namespace

std::optional<EventId> event_after_send(const Run& run, EventId send, Values completed_events) {
  const Operation& call = run.operation(send);
  const EventNumber later_events = run.outline.process_end(send) - send.value - 1;
  int64_t between = call.blocks ? 0 : completed_events[send];
  if (const EventId next{send.value + 1}; call.exchanges && later_events != 0) {
    between = run.own.kind(next) == Kind::Receive && run.operation(next).exchanges ? 1 : 0;
  }
  if (between < 0 || std::cmp_greater_equal(between, later_events)) return std::nullopt;
  return EventId{static_cast<EventNumber>(send.value + 1 + between)};
}

Holds list_holds(const Run& run, SendMode least) {
  if (!run.has_class([&](const EventClass& type, const Operation& call) { return can_hold(type, call, least); }))
    return {};
  const Values completed_events = run.values("completed_events");
  const Values requests = run.values("req");
  const CpuExecutor cpu;
  Holds all(run.own.processes().size());
  std::vector<Lookups> lookups(all.size());
  cpu.run_workers(all.size(), [&](size_t index) {
    const Process& process = run.own.processes()[index];
    if (run.is_stream(process)) return;
    all[index] = held_sends(run, process, least, completed_events, requests);
    lookups[index] = fill_own_postings(run, all[index]);
  });
  fill_foreign_postings(run, all, lookups);
  const std::vector<Target> targets = targets_of(run, lookups);
  cpu.run_workers(all.size(), [&](size_t index) {
    if (!lookups[index].groups.empty()) all[index] = with_each_target(run, all[index], targets);
  });
  return all;
}

}  // namespace clew::diagnose
