// One chain on one processor: chooses between the sweep and the backtracker, and holds what they share.
#pragma once

#include "matcher/engine/bundle_search.hpp"
#include "matcher/engine/engine.hpp"
#include "matcher/engine/foresight.hpp"
#include "matcher/engine/launcher.hpp"
#include "matcher/engine/sweep.hpp"

namespace clew::engine {

/// Of the listed events, whose bits in `starts` are all set, keeps those with the outcome `wanted`.
template <class Executor>
void keep_outcome(const Executor& executor, const Bitmap& starts, size_t first_word, const BitList& list,
                  const Outcome* outcomes, Outcome wanted) {
  uint64_t* const words = starts.data() + first_word;
  const EventNumber* const ends = list.ends.data();
  executor.for_each(list.ends.size(), [=] CLEW_HD(size_t word) {
    EventNumber task = word == 0 ? 0 : ends[word - 1];
    uint64_t kept = 0;
    for (uint64_t rest = words[word]; rest != 0; rest &= rest - 1) {
      kept |= uint64_t{outcomes[task++] == wanted} << lowest_one(rest);
    }
    words[word] = kept;
  });
}

/// Calls `visit(first_word, list)` on the set bits, a stretch at a time, until it returns false.
template <class Executor, class Visit>
void for_each_stretch(const Executor& executor, const Bitmap& bitmap, Visit visit) {
  for (size_t first = 0; first < bitmap.size(); first += Executor::stretch_words) {
    const BitList list = list_bits(executor, bitmap, first, std::min(Executor::stretch_words, bitmap.size() - first));
    if (!list.bits.empty() && !visit(first, list)) return;
  }
}

template <class Executor>
class Search {
 public:
  /// The program's vocabulary must be loaded at the site.
  Search(const Site<Executor>& site, const Program& program, const EngineOptions& options)
      : site_(site),
        program_(program),
        options_(options),
        sets_(site),
        filters_(index_filters(site, sets_, program, options.sweep)) {}

  EventSets<Executor>& sets() { return sets_; }

  /// A superset of the events that start a match: those at which its first atom fits.
  EventSet openings() { return sweep(Reach::FirstAtoms).possible; }

  /// Those of `among` that start a match.
  Bitmap starts(const EventSet& among) {
    return starts(among, [&](const Bitmap& undecided) { backtrack(undecided); });
  }

  /// The same, where `decide` is given the starts that need a backtracker, and clears those that start no match.
  Bitmap starts(const EventSet& among, const std::function<void(const Bitmap&)>& decide) {
    const Bounds bounds = bound_starts(among);
    if (bounds.exact) return sets_.bits(bounds.possible);
    if (!bounds.certain) return search_from(bounds.possible, bounds.atoms, decide);
    const Bitmap found = search_from(sets_.without(bounds.possible, *bounds.certain), bounds.atoms, decide);
    return combine(site_.executor, found, BitOp::Or, sets_.bits(sets_.both(among, *bounds.certain)));
  }

  /// A superset of those of `among` that start a match.
  Bitmap likely_starts(const EventSet& among) { return sets_.bits(bound_starts(among).possible); }

  /// Which of `among` are certain to start a match, and which are undecided. Nothing else may be asked of this object.
  std::pair<Bitmap, Bitmap> foresee(const Bitmap& among, Certainty certainty) {
    const SkipIndex unsettled = index_unsettled(site_, program_);
    ProgramView foreseeing = view();
    foreseeing.unsettled = unsettled.view();
    foreseeing.certain_from = certainty == Certainty::OfItsEvents ? Interest::Output : Interest::Search;
    Launcher<Executor> launcher(site_, program_, foreseeing, budget());
    const Bitmap matched = copy_of(site_.executor, among);
    const Bitmap undecided = copy_of(site_.executor, among);
    for_each_stretch(site_.executor, among, [&](size_t first_word, const BitList& list) {
      const Buffer<Outcome> outcomes = site_.executor.template allocate<Outcome>(list.bits.size());
      launcher.run(list.bits.data(), list.bits.size(), DecideJob<Purpose::Foresee>{outcomes.data()});
      keep_outcome(site_.executor, matched, first_word, list, outcomes.data(), Outcome::Match);
      keep_outcome(site_.executor, undecided, first_word, list, outcomes.data(), Outcome::Undecided);
      return true;
    });
    return {matched, undecided};
  }

  /// The events of the matches that start at one of `among`.
  Bitmap covered(const EventSet& among) {
    const Bitmap covered = site_.executor.template zeroed<uint64_t>(site_.word_count());
    for_each_stretch(site_.executor, likely_starts(among), [&](size_t, const BitList& list) {
      launcher().run(list.bits.data(), list.bits.size(), CoverJob{covered.data(), view().memo});
      return true;
    });
    return covered;
  }

  Launcher<Executor>& launcher() {
    if (!launcher_) launcher_.emplace(site_, program_, view(), budget());
    return *launcher_;
  }

  /// The program as the backtracker reads it. A chain that the sweep decides never pays for this.
  ProgramView view() {
    const size_t row_words = MemoView::row_words(site_.trace().event_count);
    if (memo_.empty()) memo_ = site_.executor.template zeroed<uint64_t>(program_.memo_rows * row_words);
    ProgramView view = view_without_memo();
    view.memo = {memo_.data(), row_words};
    return view;
  }

  ProgramView view_without_memo() {
    if (code_.empty()) {
      if (program_.any([](const Instruction& step) { return is_follow(step.opcode); })) site_.bring({column::links});
      std::vector<FilterView> filters;
      filters.reserve(filters_.size());
      for (const FilterIndex& filter : filters_) filters.push_back(filter.view());
      filter_views_ = site_.executor.upload(filters);
      code_ = site_.executor.upload(program_.code);
    }
    return {site_.trace(), site_.words(), code_.data(), filter_views_.data(), {}};
  }

  /// One search is one thread, and a GPU's is so slow that it would take minutes to give up. So there the default is
  /// what a long route needs, and no more.
  Budget budget() const {
    const uint64_t events = site_.host_trace.event_count();
    const uint64_t on_gpu = std::min(default_budget, default_budget / 10 + 10 * events);
    return Budget::of(options_.budget.value_or(std::is_same_v<Executor, CpuExecutor> ? default_budget : on_gpu),
                      events);
  }

 private:
  using Reach = typename Sweep<Executor>::Reach;

  Bitmap search_from(const EventSet& events, Atoms atoms, const std::function<void(const Bitmap&)>& decide) {
    Bitmap starts = sets_.own_bits(events);
    const std::optional<Bitmap> undecided = decide_short_searches(starts, atoms);
    if (!undecided) {
      decide(starts);
      return starts;
    }
    if (sets_.count(sets_.of(*undecided)) == 0) return starts;
    decide(*undecided);
    return combine(site_.executor, starts, BitOp::Or, *undecided);
  }

  /// Leaves set in `starts` those that are found to match, and returns the undecided. Or it does nothing.
  std::optional<Bitmap> decide_short_searches(const Bitmap& starts, Atoms atoms) {
    if (!options_.sweep) return std::nullopt;
    if constexpr (Site<Executor>::on_host) {
      if (options_.lockstep) return decide_in_lockstep(site_.executor, view_without_memo(), starts, atoms);
    }
    if (!suits_bundles(program_)) return std::nullopt;
    for (Address address = 0; address < program_.code.size(); ++address) {
      if (!is_follow(program_.code[address].opcode)) continue;
      if (site_.border != nullptr || !can_meet(address, Linkage::Pair)) return std::nullopt;
      // An item that stays behind at a group is off the way on which its atoms are known to fit.
      if (can_meet(address, Linkage::Group)) atoms = Atoms::Untested;
    }
    return decide_in_bundles(site_.executor, view_without_memo(), starts, atoms);
  }

  bool can_meet(Address follow, Linkage linkage) const {
    const ClassSet linked =
        ClassSet::where(site_.host_trace, [&](const EventClass& type) { return type.linkage == linkage; });
    return !(possible_cursors(site_, sets_, program_, follow).classes & linked).empty();
  }

  /// Clears the bits of the events that start no match.
  void backtrack(const Bitmap& starts) {
    for_each_stretch(site_.executor, starts, [&](size_t first_word, const BitList& list) {
      const Buffer<Outcome> outcomes = site_.executor.template allocate<Outcome>(list.bits.size());
      launcher().run(list.bits.data(), list.bits.size(), DecideJob<Purpose::Decide>{outcomes.data()});
      keep_outcome(site_.executor, starts, first_word, list, outcomes.data(), Outcome::Match);
      return true;
    });
  }

  Bounds sweep(Reach reach) { return Sweep<Executor>(site_, sets_, program_, filters_, reach).starts(); }

  Bounds bound_starts(const EventSet& among) {
    if (!options_.sweep) return {among, {}};
    if (sweep_is_costly()) {
      const EventSet open = sets_.of(sets_.bits(sets_.both(among, openings())));
      if (sets_.count(open) * events_a_search < site_.host_trace.event_count()) return {open, {}};
    }
    Bounds bounds = sweep(Reach::Whole);
    bounds.possible = sets_.both(among, bounds.possible);
    return bounds;
  }

  /// Whether the sweep would visit events one by one after the first atom, while no start can take the backtracker far.
  bool sweep_is_costly() const {
    bool costly = false;
    for (Address address = 1; address < program_.code.size(); ++address) {
      if (program_.loops_back(address)) return false;
      const Instruction& instruction = program_.code[address];
      costly |= instruction.test.condition.value != 0 || (address > 1 && is_follow(instruction.opcode));
    }
    return costly;
  }

  const Site<Executor>& site_;
  const Program& program_;
  EngineOptions options_;
  EventSets<Executor> sets_;
  std::vector<FilterIndex> filters_;
  Buffer<FilterView> filter_views_;
  Buffer<Instruction> code_;
  Buffer<uint64_t> memo_;
  std::optional<Launcher<Executor>> launcher_;
};

}  // namespace clew::engine
