// Keeps a search from running for ever.
#pragma once

#include "store/base/interrupt.hpp"
#include "store/hypergraph/hypergraph.hpp"

namespace clew::engine {

struct Budget {
  uint64_t for_one_start;
  uint64_t for_all_starts;

  /// All starts together get 25 budgets and 1,000 steps an event, so that work which is linear in the trace passes
  /// however large the trace is, and work which is quadratic ends.
  static constexpr Budget of(uint64_t steps, uint64_t events) {
    steps = std::min(steps, uint64_t{1} << 56);
    return {steps, 25 * steps + 1000 * events};
  }
};

/// What the workers of a search share.
struct Ledger {
  uint64_t steps;
  uint64_t overspent;  ///< How many workers have given up. Once one has, all stop.
  uint64_t culprit;    ///< The start at which the first did.
  uint64_t out_of_room;
  const volatile bool* interrupt_flag = nullptr;  ///< For a GPU.
};

/// Counts one worker's steps, and settles with the ledger now and then.
class Meter {
 public:
  CLEW_INLINE Meter(const Budget& budget, Ledger& ledger) : budget_(budget), ledger_(ledger) {}

  CLEW_INLINE void begin_start() {
    deadline_ = used_ + budget_.for_one_start;
    plan_settlement();
  }

  /// False if the search must give up.
  CLEW_INLINE bool step(uint32_t steps) {
    used_ += steps;
    return used_ <= settle_at_ || settle();
  }

  CLEW_INLINE void give_up(EventId start) {
    if (shared_add(ledger_.overspent, 1) == 0) ledger_.culprit = start.value;
  }

 private:
  static constexpr uint64_t instalment = 16384;

  CLEW_INLINE void plan_settlement() { settle_at_ = instalment < deadline_ ? instalment : deadline_; }

  CLEW_INLINE bool settle() {
#ifdef __CUDA_ARCH__
    if (*ledger_.interrupt_flag) return false;
#else
    if (is_interrupted()) return false;
#endif
    const uint64_t total = shared_add(ledger_.steps, used_) + used_;
    if (used_ > deadline_ || total > budget_.for_all_starts || shared_load(ledger_.overspent) != 0) return false;
    deadline_ -= used_;
    used_ = 0;
    plan_settlement();
    return true;
  }

  const Budget& budget_;
  Ledger& ledger_;
  // All three count from the last settlement.
  uint64_t used_ = 0;
  uint64_t deadline_ = 0;
  uint64_t settle_at_ = 0;
};

}  // namespace clew::engine
