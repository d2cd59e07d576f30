#pragma once

#include "matcher/ranks/parcel.hpp"
#include "store/base/id.hpp"

namespace clew::ranks {

/// One of the programs that work on a trace together, not a rank of the recorded run.
using Rank = Id<struct RankTag>;

/// It reads the patterns, asks the questions and prints the answers.
inline constexpr Rank leader{0};

/// A parcel for each rank, or from each.
using Parcels = std::vector<Parcel>;

/// The ranks of one job, as one of them sees them. All make the same calls, in the same order.
class Team {
 public:
  virtual ~Team() = default;

  virtual Rank rank() const = 0;
  virtual uint32_t size() const = 0;
  virtual Parcels exchange(Parcels outgoing) = 0;

  bool leads() const { return rank() == leader; }
  bool is_alone() const { return size() == 1; }
  Parcels blank() const { return Parcels(size()); }
  Parcels tell_all(const Parcel& parcel) { return exchange(Parcels(size(), parcel)); }

  Parcels tell_leader(Parcel parcel) {
    Parcels outgoing = blank();
    outgoing[leader.value] = std::move(parcel);
    return exchange(std::move(outgoing));
  }

  uint64_t sum(uint64_t term) {
    uint64_t total = 0;
    for (Parcel& parcel : tell_all(Parcel().put(term))) total += parcel.take<uint64_t>();
    return total;
  }
};

/// A program that works by itself.
class TeamOfOne final : public Team {
 public:
  Rank rank() const override { return leader; }
  uint32_t size() const override { return 1; }
  Parcels exchange(Parcels outgoing) override { return outgoing; }
};

}  // namespace clew::ranks
