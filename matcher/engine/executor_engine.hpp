// The Engine interface over any executor. The CPU engine and the CUDA engine are its two instances.
#pragma once

#include "matcher/engine/lister.hpp"
#include "matcher/engine/pairing.hpp"
#include "matcher/engine/search.hpp"

namespace clew::engine {

template <class Executor>
Sample sample_of(const Executor& executor, const Bitmap& events) {
  Sample sample{count_bits(executor, events), {}};
  if (sample.count == 0) return sample;
  for_each_stretch(executor, events, [&](size_t, const BitList& list) {
    const size_t wanted = std::min(list.bits.size(), Sample::most - sample.first.size());
    for (const EventNumber event : executor.download(list.bits.data(), wanted)) sample.first.push_back({event});
    return sample.first.size() < std::min<uint64_t>(sample.count, Sample::most);
  });
  return sample;
}

template <class Executor>
class ExecutorEngine final : public Engine {
 public:
  ExecutorEngine(std::string_view name, Site<Executor> site, EngineOptions options)
      : name_(name), site_(std::move(site)), options_(std::move(options)) {}

  std::string_view name() const override { return name_; }
  const EngineOptions& options() const override { return options_; }

  std::optional<sharded::MemoryPeaks> memory_peaks() const override {
    if constexpr (Site<Executor>::on_host) {
      return std::nullopt;
    } else {
      return site_.executor.memory_peaks();
    }
  }

  void bring(const std::vector<ColumnId>& columns) override { site_.bring(columns); }

  uint64_t count(const Program& chain) override { return count_bits(site_.executor, all_starts(chain)); }

  Sample starts(const Program& chain) override { return sample_of(site_.executor, all_starts(chain)); }

  std::vector<uint64_t> starts_by_class(const Program& chain) override {
    return count_by_class(site_, all_starts(chain));
  }

  void list(const Program& chain, uint64_t limit, const TakeMatches& take) override {
    Search<Executor> search = begin(chain);
    list_starts(search, search.starts(search.sets().everything()), limit, take);
  }

  Census not_starting(const Program& chain, AtomTest subject) override {
    Search<Executor> search = begin(chain);
    const EventSet subjects = search.sets().fitting(subject);
    return census(search.sets().bits(subjects), search.starts(subjects));
  }

  Census not_covered(const Program& chain, AtomTest subject) override {
    Search<Executor> search = begin(chain);
    return census(search.sets().bits(search.sets().fitting(subject)), search.covered(search.sets().everything()));
  }

  Census unpaired(const Pairing& pairing) override {
    site_.load(pairing.vocabulary);
    const PairingResult result = find_unpaired(site_, pairing);
    return {count_bits(site_.executor, result.checked), sample_of(site_.executor, result.faults)};
  }

  Bitmap start_bits(const Program& chain) override { return on_host(all_starts(chain)); }

  Outlook foresee(const Program& chain, const Bitmap& among, Certainty certainty) override {
    const auto [matched, undecided] = begin(chain).foresee(site_.executor.mirror(among), certainty);
    return {on_host(matched), on_host(undecided)};
  }

  void list_from(const Program& chain, const Bitmap& starts, uint64_t limit, const TakeMatches& take) override {
    Search<Executor> search = begin(chain);
    list_starts(search, site_.executor.mirror(starts), limit, take);
  }

  Bitmap covered_from(const Program& chain, const Bitmap& starts) override {
    Search<Executor> search = begin(chain);
    return on_host(search.covered(search.sets().of(site_.executor.mirror(starts))));
  }

 private:
  Bitmap on_host(const Bitmap& bitmap) const {
    return CpuExecutor().upload(site_.executor.download(bitmap.data(), bitmap.size()));
  }

  void list_starts(Search<Executor>& search, const Bitmap& starts, uint64_t limit, const TakeMatches& take) {
    Lister<Executor> lister(site_, search.launcher());
    for_each_stretch(site_.executor, starts, [&](size_t, const BitList& list) {
      for (size_t done = 0; done < list.bits.size() && limit != 0;) {
        const MatchBatch batch = lister.next_batch(list.bits.data() + done, std::min(list.bits.size() - done, limit));
        take(batch);
        done += batch.matches.size();
        limit -= batch.matches.size();
      }
      return limit != 0;
    });
  }

  Search<Executor> begin(const Program& chain) {
    site_.load(chain.vocabulary);
    return {site_, chain, options_};
  }

  Bitmap all_starts(const Program& chain) {
    Search<Executor> search = begin(chain);
    return search.starts(search.sets().everything());
  }

  Census census(const Bitmap& checked, const Bitmap& good) const {
    const Executor& executor = site_.executor;
    return {count_bits(executor, checked), sample_of(executor, combine(executor, checked, BitOp::AndNot, good))};
  }

  std::string_view name_;
  Site<Executor> site_;
  EngineOptions options_;
};

}  // namespace clew::engine
