#include "tests/support/thread_team.hpp"

#include "store/base/cpu_executor.hpp"

namespace clew::test {

ThreadTeam::ThreadTeam(uint32_t size, TraceData data, const ranks::JointWork& work)
    : size_(size), data_(std::move(data)) {
  sent_.fill(std::vector<ranks::Parcels>(size));
  for (ranks::Rank rank{1}; rank.value < size; ++rank.value) {
    others_.emplace_back([this, rank, work] {
      CpuExecutor::bound_threads(1);
      Seat seat(*this, rank);
      ranks::serve(seat, [&] { return Trace(data_); }, work);
    });
  }
}

ThreadTeam::~ThreadTeam() {
  if (!leader_.dismiss()) std::terminate();
}

void ThreadTeam::wait_for_all() {
  std::unique_lock lock(mutex_);
  const uint64_t full = (arrivals_ / size_ + 1) * size_;
  if (++arrivals_ != full) return all_came_.wait(lock, [&] { return arrivals_ >= full; });
  lock.unlock();
  all_came_.notify_all();
}

ranks::Parcels ThreadTeam::Seat::exchange(ranks::Parcels outgoing) {
  std::vector<ranks::Parcels>& sent = team.sent_[rounds++ % 2];
  sent[own_rank.value] = std::move(outgoing);
  team.wait_for_all();
  ranks::Parcels incoming;
  for (ranks::Parcels& from_one : sent) incoming.push_back(std::move(from_one[own_rank.value]));
  return incoming;
}

}  // namespace clew::test
