// `paired`, by one scan. Sorted by key, the events fall into runs of one process, key and stretch, and each run is a
// string of brackets whose balance combines associatively.
#pragma once

#include "matcher/engine/event_sets.hpp"
#include "matcher/engine/key_order.hpp"
#include "matcher/program/expectation.hpp"

namespace clew::engine {

/// Of a stretch of events, counted from the last start of a run in it.
struct Balance {
  EventNumber opened;
  EventNumber still_open;
  EventNumber stray;     ///< Closers that found nothing open.
  EventNumber restarts;  ///< Not a bool, whose padding the scan would read unset.
};

struct CombineBalances {
  CLEW_INLINE Balance operator()(const Balance& a, const Balance& b) const {
    if (b.restarts != 0) return b;
    const EventNumber closed = a.still_open < b.stray ? a.still_open : b.stray;
    return {a.opened + b.opened, a.still_open - closed + b.still_open, a.stray + b.stray - closed, a.restarts};
  }
};

struct PairingResult {
  Bitmap checked;
  Bitmap faults;
};

template <class Executor>
PairingResult find_unpaired(const Site<Executor>& site, const Pairing& pairing) {
  const Executor& executor = site.executor;
  EventSets<Executor> sets(site);
  const EventSet visible = sets.within(pairing.within);
  const Bitmap opening = sets.bits(sets.fitting(pairing.opens, visible));
  const Bitmap closing = sets.bits(sets.fitting(pairing.closes, visible));
  const Bitmap separating = sets.bits(pairing.between ? sets.fitting(*pairing.between, visible) : sets.nothing());
  PairingResult result{combine(executor, opening, BitOp::Or, closing),
                       executor.template zeroed<uint64_t>(site.word_count())};

  const KeyOrder order = order_by_key(site, result.checked, pairing.per);
  const size_t size = order.events.size();
  const EventNumber* const events = order.events.data();
  const uint64_t* const key_starts = order.key_starts.data();
  const SkipIndex stretch_index =
      index_either(executor, separating.data(), site.trace().boundaries, site.trace().event_count);
  const SkipIndexView stretches = stretch_index.view();
  const Bitmap run_starts = select_bits(executor, size, [=] CLEW_HD(EventNumber i) {
    return has_bit(key_starts, i) || stretches.next(events[i - 1] + 1) <= events[i];
  });
  const SkipIndex run_index = index_either(executor, run_starts.data(), run_starts.data(), size);
  const SkipIndexView runs = run_index.view();

  const Buffer<Balance> balance_buffer = executor.template allocate<Balance>(size);
  Balance* const balances = balance_buffer.data();
  const uint64_t* const opens = opening.data();
  const uint64_t* const closes = closing.data();
  executor.for_each(size, [=] CLEW_HD(size_t i) {
    const EventNumber opened = has_bit(opens, events[i]) ? 1 : 0;
    balances[i] = {opened, opened, has_bit(closes, events[i]) ? 1U : 0U, has_bit(runs.levels[0], i) ? 1U : 0U};
  });
  executor.inclusive_scan(balance_buffer, CombineBalances());

  uint64_t* const faults = result.faults.data();
  executor.for_each(size, [=] CLEW_HD(size_t i) {
    const Balance& at_end = balances[runs.next(static_cast<EventNumber>(i + 1)) - 1];
    // The oldest is closed first, so those left open are the last ones opened.
    const bool left_open = has_bit(opens, events[i]) && balances[i].opened > at_end.opened - at_end.still_open;
    const bool stray = balances[i].stray > (has_bit(runs.levels[0], i) ? 0 : balances[i - 1].stray);
    if (left_open || stray) set_shared_bit(faults, events[i]);
  });
  return result;
}

}  // namespace clew::engine
