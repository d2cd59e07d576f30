// The ranks whose calls differ from those that most ranks agree on: in number if most agree on that, and else in kind.

#include <algorithm>

#include "matcher/diagnose/rules.hpp"
#include "store/base/cpu_executor.hpp"

namespace clew::diagnose {
namespace {

/// What like events share. The root of a collective makes the same call as the others.
using CallId = Id<struct CallTag>;

struct CallCount {
  CallId call;
  EventNumber count;
  EventId first;
  bool is_collective;
};

/// Sorted by call.
using Profile = std::vector<CallCount>;

std::vector<Profile> profiles_of(const Run& run, const std::vector<const Process*>& processes) {
  std::map<std::tuple<Kind, TextId, TextId, TextId>, CallId> ids;
  std::vector<CallId> calls;
  for (const EventClass& type : run.trace.data().classes) {
    const bool is_collective = run.operation(ClassId{static_cast<uint32_t>(calls.size())}).family == Family::Collective;
    const CallId next{static_cast<uint32_t>(ids.size())};
    calls.push_back(
        ids.try_emplace({is_collective ? Kind::User : type.kind, type.name, type.op, type.site}, next).first->second);
  }
  std::vector<Profile> profiles(processes.size());
  const CpuExecutor cpu;
  const auto count = [&](size_t begin, size_t end) {
    std::vector<EventNumber> counts(ids.size());
    for (size_t index = begin; index < end; ++index) {
      Profile& profile = profiles[index];
      const EventNumber last = end_of(*processes[index]);
      for (EventId event = processes[index]->first; event.value < last; ++event.value) {
        const CallId call = calls[run.own.class_id(event).value];
        if (counts[call.value]++ == 0)
          profile.push_back({call, 0, event, run.operation(event).family == Family::Collective});
      }
      for (CallCount& entry : profile) entry.count = std::exchange(counts[entry.call.value], 0);
      std::ranges::sort(profile, {}, &CallCount::call);
    }
  };
  cpu.for_ranges(processes.size(), count, divide_up(processes.size(), 4 * cpu.worker_count()));
  return profiles;
}

std::vector<const Process*> main_threads(std::span<const Process> processes) {
  std::vector<const Process*> threads;
  for (const Process& process : processes) {
    if (process.pid.value == process.rank) threads.push_back(&process);
  }
  return threads;
}

/// Gives the leader those of all main threads.
std::vector<Profile> gather_profiles(const Run& run) {
  ranks::Parcel own;
  for (const Profile& profile : profiles_of(run, main_threads(run.own.processes()))) own.put_list(profile);
  std::vector<Profile> profiles;
  for (ranks::Parcel& parcel : run.team.tell_leader(std::move(own))) {
    while (!parcel.exhausted()) profiles.push_back(parcel.take_list<CallCount>());
  }
  return profiles;
}

}  // namespace

void find_odd_process(const Run& run, Findings& findings) {
  const std::vector<const Process*> ranks = main_threads(run.processes());
  if (ranks.size() < 3) return;
  const std::vector<Profile> profiles = gather_profiles(run);
  if (!run.team.leads()) return;
  // The ranks of a run that was cut short have got unequally far.
  for (const bool by_number : {run.trace.data().complete, false}) {
    const auto same = [&](const CallCount& one, const CallCount& other) {
      // A member has more or fewer events in a collective, by its rank.
      return one.call == other.call && (one.count == other.count || !by_number || one.is_collective);
    };
    const auto are_alike = [&](const Profile& one, const Profile& other) {
      return std::ranges::equal(one, other, same);
    };
    const Profile* usual = nullptr;  // By Boyer and Moore's vote.
    size_t lead = 0;
    for (const Profile& profile : profiles) {
      if (lead == 0) usual = &profile;
      lead += are_alike(profile, *usual) ? 1 : -1;
    }
    const size_t peers =
        std::ranges::count_if(profiles, [&](const Profile& profile) { return are_alike(profile, *usual); });
    if (3 * peers < 2 * ranks.size()) continue;

    const auto party = [&](const Profile& profile, CallId call) {
      const auto entry = std::ranges::lower_bound(profile, call, {}, &CallCount::call);
      Party own{ranks[&profile - profiles.data()]->pid};
      if (entry != profile.end() && entry->call == call)
        own = {own.pid, entry->first, nullptr, static_cast<double>(entry->count)};
      return own;
    };
    for (const Profile& profile : profiles) {
      const auto [own, theirs] = std::ranges::mismatch(profile, *usual, same);
      if (own == profile.end() && theirs == usual->end()) continue;
      const CallId call = own == profile.end()     ? theirs->call
                          : theirs == usual->end() ? own->call
                                                   : std::min(own->call, theirs->call);
      findings.add({.fault = Fault::OddProcess,
                    .parties = {party(profile, call), party(*usual, call)},
                    .amount = static_cast<double>(peers)});
    }
    return;
  }
}

}  // namespace clew::diagnose
