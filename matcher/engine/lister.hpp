// Fetches the events of matches in batches of bounded size, however long the matches are.
#pragma once

#include "matcher/engine/launcher.hpp"

namespace clew::engine {

/// Sorts each match's events and drops the duplicates.
void tidy_matches(MatchBatch& batch);

template <class Executor>
class Lister {
 public:
  Lister(const Site<Executor>& site, Launcher<Executor>& launcher)
      : executor_(site.executor),
        launcher_(launcher),
        capacity_(std::min<size_t>(usual_capacity, 4 * size_t{site.trace().event_count})) {
    launcher_.lift_total_budget();
  }

  /// The matches from some of the first `count` starts, at least one.
  MatchBatch next_batch(const EventNumber* starts, size_t count) {
    for (;;) {
      count = std::min(count, batch_size_);
      const Buffer<MatchBatch::Entry> entries = executor_.template allocate<MatchBatch::Entry>(count);
      const Buffer<EventId> storage = executor_.template allocate<EventId>(capacity_);
      const Buffer<uint64_t> counter = executor_.upload(std::vector<uint64_t>{count * own_room});
      launcher_.run(starts, count, ListJob{entries.data(), storage.data(), counter.data(), capacity_, own_room});
      const uint64_t used = executor_.download(counter.data(), 1).front();
      if (used <= capacity_) {
        batch_size_ = std::max<size_t>(1, capacity_ * count / used / 2);
        MatchBatch batch{executor_.download(entries.data(), count), executor_.download(storage.data(), used)};
        tidy_matches(batch);
        return batch;
      }
      if (count == 1) capacity_ = used;
      batch_size_ = divide_up(count, 8);
    }
  }

 private:
  static constexpr bool on_host = std::is_same_v<Executor, CpuExecutor>;
  /// On the host, a batch should stay in the cache, and threads should not take turns at one counter.
  static constexpr size_t usual_capacity = size_t{1} << (on_host ? 20 : 22);
  static constexpr uint32_t own_room = on_host ? 4 : 0;

  const Executor& executor_;
  Launcher<Executor>& launcher_;
  size_t capacity_;
  size_t batch_size_ = 256;
};

}  // namespace clew::engine
