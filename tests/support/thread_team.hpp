#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "matcher/ranks/team_engine.hpp"

namespace clew::test {

/// Ranks as threads. The one that makes it leads, and the others each open a trace of their own from `data`.
class ThreadTeam {
 public:
  ThreadTeam(uint32_t size, TraceData data, const ranks::JointWork& work = {});
  ~ThreadTeam();

  ranks::Leader& leader() { return leader_; }

 private:
  struct Seat final : ranks::Team {
    Seat(ThreadTeam& all, ranks::Rank own) : team(all), own_rank(own) {}

    ranks::Rank rank() const override { return own_rank; }
    uint32_t size() const override { return team.size_; }
    ranks::Parcels exchange(ranks::Parcels outgoing) override;

    ThreadTeam& team;
    ranks::Rank own_rank;
    uint64_t rounds = 0;
  };

  /// Unlike std::barrier it never spins, which is slow where threads outnumber cores.
  void wait_for_all();

  uint32_t size_;
  TraceData data_;
  std::mutex mutex_;
  std::condition_variable all_came_;
  uint64_t arrivals_ = 0;
  std::array<std::vector<ranks::Parcels>, 2> sent_;  ///< In even rounds and in odd ones, by sender.
  Seat leaders_seat_{*this, ranks::leader};
  ranks::Leader leader_{leaders_seat_};
  std::vector<std::jthread> others_;
};

}  // namespace clew::test
