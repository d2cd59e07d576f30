// The life of a task: from its entry, over the receivers of a group, to its reply or its report.

#include "matcher/ranks/traveller.hpp"

namespace clew::ranks {
namespace {

using engine::Outcome;
using engine::Purpose;

/// Thousands of tasks wait at once, and most need no more.
constexpr uint32_t first_frames = 8;

struct StepMeter {
  uint64_t allowed;
  uint64_t used = 0;

  bool step(uint32_t steps) { return (used += steps) <= allowed; }
};

template <class Visit>
void with_search(Task& task, Visit visit) {
  if (auto* const decide = std::get_if<Task::Search<Purpose::Decide>>(&task.search)) visit(*decide);
  if (auto* const list = std::get_if<Task::Search<Purpose::List>>(&task.search)) visit(*list);
  if (auto* const cover = std::get_if<Task::Search<Purpose::Cover>>(&task.search)) visit(*cover);
}

uint32_t bucket_count(uint32_t frames) { return frames / 8; }

void make_room(Task& task, uint32_t frames) {
  task.frames = std::vector<engine::Frame>(frames);
  task.trail = std::vector<EventNumber>(4 * size_t{frames});
  task.buckets = std::vector<uint32_t>(2 * size_t{bucket_count(frames)});
}

engine::Workspace workspace_of(Task& task) {
  const auto frames = static_cast<uint32_t>(task.frames.size());
  uint32_t* const buckets = task.buckets.data();
  return {task.frames.data(), task.trail.data(),   buckets, buckets + bucket_count(frames), frames,
          4 * frames,         bucket_count(frames)};
}

}  // namespace

Task& Traveller::new_task(Task::Job job, Journey journey) {
  if (idle_.empty()) {
    Task& fresh = tasks_.emplace_back();
    fresh.registers.resize(program_.register_count);
    make_room(fresh, first_frames);
    idle_.push_back(&fresh);
  }
  Task& task = *idle_.back();
  idle_.pop_back();
  task.job = job;
  task.journey = std::move(journey);
  task.steps = 0;
  task.influenced = false;
  task.taken.clear();
  return task;
}

void Traveller::begin_start(EventId start, MatchNumber match) {
  Task& task = new_task(Task::Job::Start, {{.origin = division_.in_trace(start)}, {}});
  task.match = match;
  task.entry = start;
  enter(task);
  run(task);
}

void Traveller::begin_journey(Task& task) {
  const Leg& leg = task.journey.leg;
  const HypergraphView& groups = share_.view().groups;
  if (leg.to_group && !groups.first_slot({static_cast<uint32_t>(leg.destination)}, Side::Targets, task.target)) {
    return finish(task, program_.code[leg.follow].opcode == Opcode::FollowAll);
  }
  task.entry = leg.to_group ? groups.member(task.target) : division_.near({leg.destination});
  enter(task);
  run(task);
}

void Traveller::enter(Task& task) {
  const engine::Workspace space = workspace_of(task);
  int64_t* const registers = task.registers.data();
  if (task.job == Task::Job::Question || purpose_ == Purpose::Decide) {
    task.search.emplace<Task::Search<Purpose::Decide>>(view_, space, registers);
  } else if (purpose_ == Purpose::List) {
    task.search.emplace<Task::Search<Purpose::List>>(view_, space, registers);
  } else {
    task.search.emplace<Task::Search<Purpose::Cover>>(view_, space, registers);
  }
  task.errands.clear();
  const Address follow = task.journey.leg.follow;
  const uint64_t set = packer_.unpack(follow, task.journey.baggage, registers, task.keepsakes);
  with_search(task,
              [&](auto& search) { search.enter(task.job == Task::Job::Start ? 0 : follow + 1, task.entry, set); });
}

void Traveller::run(Task& task) {
  running_ = &task;
  view_.trace.keepsakes = &task.keepsakes;
  for (bool goes_on = true; goes_on;) {
    StepMeter meter{post_.allowance(task.steps)};
    Outcome outcome = Outcome::Waiting;
    with_search(task, [&](auto& search) { outcome = search.proceed(meter); });
    post_.charge(meter.used, task.steps += meter.used, task.journey.leg.origin);
    if (outcome == Outcome::Waiting || post_.has_given_up()) return;
    goes_on = outcome == Outcome::OutOfRoom ? start_over(task) : end_search(task, outcome == Outcome::Match);
  }
}

bool Traveller::start_over(Task& task) {
  if (task.frames.size() == engine::max_frames) {
    post_.give_up(GaveUp::Cause::Room, task.journey.leg.origin);
    return false;
  }
  while (!task.claims.empty()) release(task.claims.back());
  make_room(task, std::min<uint64_t>(8 * task.frames.size(), engine::max_frames));
  enter(task);
  return true;
}

bool Traveller::end_search(Task& task, bool matched) {
  if (matched) report(task);
  const Leg& leg = task.journey.leg;
  const HypergraphView& groups = share_.view().groups;
  if (!leg.to_group || matched != (program_.code[leg.follow].opcode == Opcode::FollowAll) ||
      !groups.next_slot(task.target)) {
    finish(task, matched);
    return false;
  }
  task.entry = groups.member(task.target);
  enter(task);
  return true;
}

void Traveller::report(Task& task) {
  if (task.job == Task::Job::Start && purpose_ == Purpose::Decide) return;
  std::vector<EventId>& events = task.job == Task::Job::Question ? task.taken : reported_;
  const auto take_event = [&](EventId event) {
    if (task.job != Task::Job::Question && purpose_ == Purpose::Cover && event.value < share_.view().event_count)
      return set_shared_bit(result_.data(), event.value);
    events.push_back(division_.in_trace(event));
  };
  const auto take_mark = [&](uint32_t row, EventId event) {
    if (row == errand_row) return send_errand(task.match, task.errands[event.value]);
    view_.memo.known.learn(row, event, engine::Known::Covered);
  };
  with_search(task, [&](const auto& search) { search.read_trail(take_event, take_mark); });

  if (purpose_ == Purpose::List && !reported_.empty())
    post_.write(leader, Letter::Events).put(task.match).put_list(reported_);
  for (size_t i = 0; purpose_ == Purpose::Cover && i < reported_.size(); ++i) {
    post_.write(division_.owner(reported_[i]), Letter::Events).put(task.match).put_list(std::span(&reported_[i], 1));
  }
  reported_.clear();
}

void Traveller::finish(Task& task, bool accepted) {
  const Rank next{share_.team().rank().value + 1};
  if (task.job == Task::Job::Question) {
    if (!accepted) task.taken.clear();
    std::ranges::sort(task.taken);
    task.taken.erase(std::ranges::unique(task.taken).begin(), task.taken.end());
    post_.write(task.asker, Letter::Reply)
        .put(Reply{task.ticket, accepted, task.influenced, task.steps})
        .put_list(task.taken);
  } else if (task.job == Task::Job::Errand && !accepted) {
    // Only `@?` gets here: its first good receiver is on a later rank.
    send(Letter::Errand, task.match.value, task.journey, next);
  } else if (purpose_ == Purpose::Decide && !accepted) {
    result_[task.entry.value / 64] &= ~(uint64_t{1} << task.entry.value % 64);
  }
  constexpr uint32_t most_frames_kept = 512;
  if (task.frames.size() > most_frames_kept) make_room(task, first_frames);
  idle_.push_back(&task);
}

}  // namespace clew::ranks
