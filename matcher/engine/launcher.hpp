// Runs the backtracker from many starts at once. A GPU has room for very many workers or for very deep stacks, not
// both. So workers begin with small stacks; one that runs out stops, its start is handed to fewer workers with 32 times
// the room, and then it goes on, usually to find that the memo has made its next starts short.
#pragma once

#include "matcher/engine/budget.hpp"
#include "matcher/engine/give_up.hpp"
#include "matcher/engine/jobs.hpp"
#include "matcher/engine/site.hpp"

namespace clew::engine {

/// For counters that each worker has to itself. Unlike `zeroed` ones, they need not lie on a GPU.
template <class Executor>
Buffer<uint32_t> private_zeros(const Executor& executor, size_t size) {
  const Buffer<uint32_t> zeros = executor.template allocate<uint32_t>(size);
  uint32_t* const zero = zeros.data();
  if (size != 0) executor.for_each(size, [=] CLEW_HD(size_t i) { zero[i] = 0; });
  return zeros;
}

/// Workspaces for `workers` workers, side by side.
struct Arena {
  Buffer<Frame> frames;
  Buffer<EventNumber> trail;
  Buffer<uint32_t> buckets;
  Workspace first;
};

template <class Executor>
Arena make_arena(const Executor& executor, const Program& program, Purpose purpose, size_t workers, uint32_t frames) {
  const bool with_trail = purpose == Purpose::List || purpose == Purpose::Cover ||
                          program.any([](const Instruction& step) { return step.passes_over; });
  const uint32_t trail = with_trail ? 4 * frames : 0;
  const uint32_t buckets = with_trail ? std::max(frames / 8, 1U) : 0;
  Arena arena{executor.template allocate<Frame>(workers * frames),
              executor.template allocate<EventNumber>(workers * trail),
              private_zeros(executor, 2 * workers * buckets),
              {}};
  arena.first = {arena.frames.data(),
                 arena.trail.data(),
                 arena.buckets.data(),
                 arena.buckets.data() + workers * buckets,
                 frames,
                 trail,
                 buckets};
  return arena;
}

/// Tasks are dealt out to the workers in turn, 2^`run_shift` at a time.
template <class Job>
struct Worker {
  ProgramView program;
  Job job;
  Budget budget;
  Workspace first_workspace;
  const EventNumber* starts;
  const uint32_t* tasks;  ///< Positions in `starts`; null for all of them.
  uint32_t task_count;
  uint32_t worker_count;
  uint32_t run_shift;
  uint32_t register_count;
  uint32_t* done;  ///< For each worker, how many of its tasks.
  uint32_t* too_deep;
  Ledger* ledger;

  CLEW_INLINE void operator()(size_t worker) const {
    int64_t registers[max_registers];
    for (uint32_t slot = 0; slot < register_count; ++slot) registers[slot] = 0;
    Backtracker<Job::purpose> search(program, first_workspace.of_worker(worker), registers);
    Meter meter(budget, *ledger);
    uint32_t turn = done[worker];
    while (!job.cancelled()) {
      const uint64_t position =
          ((uint64_t{turn >> run_shift} * worker_count + worker) << run_shift) + turn % (1U << run_shift);
      if (position >= task_count) break;
      ++turn;
      const uint32_t task = tasks != nullptr ? tasks[position] : static_cast<uint32_t>(position);
      const EventId start{starts[task]};
      meter.begin_start();
      const Outcome outcome = search.run(start, meter);
      if (outcome == Outcome::OverBudget) meter.give_up(start);
      if (outcome == Outcome::OutOfRoom) too_deep[shared_add(ledger->out_of_room, 1)] = task;
      if (outcome > Outcome::NoMatch) break;
      job.finish(task, start, outcome, search);
    }
    done[worker] = turn;
  }
};

template <class Executor>
class Launcher {
 public:
  Launcher(const Site<Executor>& site, const Program& program, const ProgramView& view, Budget budget)
      : site_(site), program_(program), view_(view), budget_(budget) {}

  template <class Job>
  void run(const EventNumber* starts, size_t count, const Job& job) {
    constexpr size_t first_frames_in_all = size_t{1} << 22;
    constexpr size_t least_frames = 16;
    const size_t frames =
        std::min<size_t>(first_frames_in_all / site_.executor.worker_count(), site_.trace().event_count / 16);
    if (count != 0) run_tasks(starts, nullptr, count, job, std::bit_ceil(std::max(frames, least_frames)));
  }

  /// Listing costs its output, so its steps are not held against all starts together.
  void lift_total_budget() { budget_.for_all_starts = std::numeric_limits<uint64_t>::max(); }

 private:
  template <class Job>
  void run_tasks(const EventNumber* starts, const uint32_t* tasks, size_t count, const Job& job, uint32_t frames) {
    const Executor& executor = site_.executor;
    const auto workers = static_cast<uint32_t>(std::min({count, executor.worker_count(), size_t{max_frames / frames}}));
    const Buffer<uint32_t> done = private_zeros(executor, workers);
    const Buffer<uint32_t> too_deep = executor.template allocate<uint32_t>(workers);
    const uint32_t run_shift = floor_log2(std::clamp<size_t>(count / workers / 16, 1, Executor::longest_run));
    for (;;) {
      Ledger opening{steps_, 0, 0, 0};
      if constexpr (!Site<Executor>::on_host) opening.interrupt_flag = executor.interrupt_flag();
      const Buffer<Ledger> ledger = executor.upload(std::vector{opening});
      {
        const Arena arena = make_arena(executor, program_, Job::purpose, workers, frames);
        executor.run_workers(
            workers, Worker<Job>{view_, job, budget_, arena.first, starts, tasks, static_cast<uint32_t>(count), workers,
                                 run_shift, program_.register_count, done.data(), too_deep.data(), ledger.data()});
      }
      const Ledger result = executor.download(ledger.data(), 1).front();
      steps_ = result.steps;
      if (result.overspent != 0) {
        give_up_over_budget(site_.host_trace, program_, {static_cast<EventNumber>(result.culprit)}, budget_,
                            steps_ > budget_.for_all_starts);
      }
      if (result.out_of_room == 0) return;
      if (frames == max_frames) {
        const uint32_t task = executor.download(too_deep.data(), 1).front();
        give_up_out_of_room(site_.host_trace, program_, {executor.download(starts + task, 1).front()});
      }
      run_tasks(starts, too_deep.data(), result.out_of_room, job,
                std::min<uint64_t>(uint64_t{32} * frames, max_frames));
    }
  }

  const Site<Executor>& site_;
  const Program& program_;
  ProgramView view_;
  Budget budget_;
  uint64_t steps_ = 0;
};

}  // namespace clew::engine
