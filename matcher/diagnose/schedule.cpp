#include "matcher/diagnose/schedule.hpp"

#include <unordered_map>

#include "matcher/diagnose/stretches.hpp"

namespace clew::diagnose {

struct Schedule::Standing {
  ProcessIndex process;
  Stop stop;
  EventId awaited;  ///< Some event of the process for which it waits.
  GroupId group;    ///< Where `awaited` is yet to be found.
};

Schedule::Schedule(const Run& run, const Holds& holds)
    : run_(run),
      own_(run.own),
      round_(run.team.is_alone() ? SIZE_MAX : Onlooker::turn),
      unrun_(run.outline.group_count),
      lifted_(run.trace.data().classes.size()),
      unfinished_(own_.processes().size()) {
  for (const Process& process : run.processes())
    runners_.push_back({process.first, process.first, end_of(process), moment(process.first)});
  for (size_t index = 0; index < own_.processes().size(); ++index) {
    ready_.push_back(run.index_of(own_.processes()[index]));
    if (!holds.empty()) runners_[ready_.back().value].holds = holds[index];
  }
  fold_groups(
      run, [&](GroupId group) { return own_.member_count(group, Side::Sources); },
      [&, own = run.team.rank()](GroupId group, const std::vector<EventNumber>& counts) {
        unrun_[group.value] = {counts[own.value], static_cast<uint32_t>(counts.size() - std::ranges::count(counts, 0))};
      });
}

void Schedule::stop(ProcessIndex process, Runner& awaited, Moment until) {
  runners_[process.value].stopped = true;
  awaited.waiters.push_back({until, process});
  std::push_heap(awaited.waiters.begin(), awaited.waiters.end());
}

void Schedule::end_turn(ProcessIndex process, Runner& runner, Moment clock_before) {
  if (runner.next.value == runner.end) {
    runner.clock = UINT64_MAX;
    --unfinished_;
  } else if (!runner.stopped) {
    ready_.push_back(process);
  }
  if (runner.clock != clock_before && !std::exchange(runner.has_news, true)) moved_.push_back(process);
  wake_waiters(runner);
}

void Schedule::end_own_sources(GroupId group) {
  if (!run_.team.is_alone()) sent_.push_back(group);
  end_sources_of_a_member(group);
}

void Schedule::end_sources_of_a_member(GroupId group) {
  if (--unrun_[group.value].members != 0) return;
  own_.for_each_member(group, Side::Targets, [&](EventId target) {
    const ProcessIndex process = run_.outline.process_index(target);
    if (runners_[process.value].next == target) wake(process);
  });
}

void Schedule::wake(ProcessIndex process) {
  if (std::exchange(runners_[process.value].stopped, false)) ready_.push_back(process);
}

void Schedule::wake_waiters(Runner& runner) {
  for (std::vector<Waiter>& waiters = runner.waiters; !waiters.empty() && waiters.front().until <= runner.clock;
       waiters.pop_back()) {
    wake(waiters.front().process);
    std::pop_heap(waiters.begin(), waiters.end());
  }
}

void Schedule::put_news(ranks::Parcels& outgoing) {
  std::vector<Progress> progress;
  progress.reserve(moved_.size());
  for (const ProcessIndex process : moved_) {
    progress.push_back({process, runners_[process.value].clock});
    runners_[process.value].has_news = false;
  }
  for (ranks::Parcel& parcel : outgoing) parcel.put(!ready_.empty()).put_list(progress).put_list(sent_);
  moved_.clear();
  sent_.clear();
}

bool Schedule::take_news(ranks::Rank sender, ranks::Parcel& news) {
  const bool has_more = news.take<bool>();
  const std::vector<Progress> progress = news.take_list<Progress>();
  const std::vector<GroupId> groups = news.take_list<GroupId>();
  if (sender != run_.team.rank()) {
    for (const auto& [process, clock] : progress) {
      runners_[process.value].clock = clock;
      wake_waiters(runners_[process.value]);
    }
    for (const GroupId group : groups) end_sources_of_a_member(group);
  }
  return has_more || !progress.empty();
}

/// Of all stopped processes, ascending. A group's receive waits for the last of its sources that have not run.
std::vector<Schedule::Standing> Schedule::standings() const {
  std::vector<Standing> all;
  for (ProcessIndex process{0}; process.value < runners_.size(); ++process.value) {
    const Runner& runner = runners_[process.value];
    if (!runner.stopped) continue;
    const bool held = runner.is_held();
    const EventId event = held ? runner.holds.front().send : runner.next;
    Standing& standing = all.emplace_back(Standing{process, {event, own_.class_id(event), held}, no_event(), {}});
    if (held) {
      standing.awaited = runner.holds.front().posting.before;
    } else if (own_.class_of(event).linkage == Linkage::Pair) {
      standing.awaited = own_.partner(event);
    } else {
      standing.group = own_.group(event);
    }
  }
  all = ranks::gather_on_all(run_.team, std::move(all));

  std::map<GroupId, EventId> last_sources;
  for (const Standing& standing : all) {
    if (standing.awaited == no_event()) last_sources[standing.group] = no_event();
  }
  struct Source {
    GroupId group;
    EventId event;
  };
  std::vector<Source> unrun;
  for (const auto& entry : last_sources) {
    own_.for_each_member(entry.first, Side::Sources, [&](EventId source) {
      if (runners_[run_.outline.process_index(source).value].next > source) return;
      if (!unrun.empty() && unrun.back().group == entry.first) unrun.pop_back();
      unrun.push_back({entry.first, source});
    });
  }
  for (const auto& [group, event] : ranks::gather_on_all(run_.team, std::move(unrun))) last_sources[group] = event;
  for (Standing& standing : all) {
    if (standing.awaited == no_event()) standing.awaited = last_sources[standing.group];
  }
  return all;
}

std::vector<Schedule::Stop> Schedule::circle() const {
  const std::vector<Standing> all = standings();
  std::vector<Stop> path;
  std::unordered_map<const Standing*, ptrdiff_t> seen;
  const Standing* standing = all.data();
  while (seen.try_emplace(standing, path.size()).second) {
    path.push_back(standing->stop);
    standing = &*std::ranges::lower_bound(all, run_.outline.process_index(standing->awaited), {}, &Standing::process);
  }
  return {path.begin() + seen.at(standing), path.end()};
}

void Schedule::lift(const std::vector<Stop>& circle) {
  for (const Stop& at : circle) {
    if (at.held) lifted_[at.type.value] = true;
  }
  for (ProcessIndex process{0}; process.value < runners_.size(); ++process.value) {
    const Runner& runner = runners_[process.value];
    if (runner.is_held() && lifted_[own_.class_id(runner.holds.front().send).value]) wake(process);
  }
}

void Schedule::lift_one(const std::vector<Stop>& circle) {
  const auto held = std::ranges::find(circle, true, &Stop::held);
  if (held == circle.end() || !own_.has(held->event)) return;
  const ProcessIndex process = run_.outline.process_index(held->event);
  runners_[process.value].holds = runners_[process.value].holds.subspan(1);
  wake(process);
}

}  // namespace clew::diagnose
