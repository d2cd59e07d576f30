// The moves of a cursor, made backwards and for all events at once: given where a move may end, where may it begin?
#pragma once

#include "matcher/engine/filters.hpp"

namespace clew::engine {

/// A word of the bitmap that has bit e where `words` has bit e + 1.
CLEW_INLINE uint64_t word_of_successors(const uint64_t* words, size_t word, size_t word_count) {
  return words[word] >> 1 | (word + 1 < word_count ? words[word + 1] << 63 : 0);
}

/// Solves reached[e] = goal[e] or (open[e] and reached[e + 1]) inside one word, in six doublings.
CLEW_INLINE uint64_t spread_down(uint64_t goal, uint64_t open) {
  for (unsigned distance = 1; distance < 64; distance *= 2) {
    goal |= open & goal >> distance;
    open &= open >> distance;
  }
  return goal;
}

/// The events whose successor in program order is one of `ends`.
template <class Executor>
Bitmap before_adjacent(const Site<Executor>& site, const Bitmap& ends) {
  const uint64_t* const end = ends.data();
  const uint64_t* const boundaries = site.trace().boundaries;
  const size_t count = ends.size();
  return make_bitmap(site.executor, count, [=] CLEW_HD(size_t word) {
    return word_of_successors(end, word, count) & ~word_of_successors(boundaries, word, count);
  });
}

/// Keeps those of `cursors` whose next visible event with the same key is one of `ends`.
template <class Executor>
void keep_before_same_key(const Site<Executor>& site, const Bitmap& cursors, const Bitmap& ends,
                          const FilterView& filter) {
  const EventId* const next = filter.next_with_key;
  const uint64_t* const end = ends.data();
  site.executor.filter_bits(
      cursors, [=] CLEW_HD(EventNumber event) { return next[event] != no_event() && has_bit(end, next[event].value); });
}

/// The events whose next visible event is one of `ends`, which are all visible. The filter has no `per`.
template <class Executor>
Bitmap before_visible(const Site<Executor>& site, const Bitmap& ends, const FilterView& filter) {
  const TraceView trace = site.trace();
  const uint64_t* const end = ends.data();
  const size_t count = ends.size();
  return make_bitmap(site.executor, count, [=] CLEW_HD(size_t word) {
    uint64_t goal = (end[word] & ~trace.boundaries[word]) >> 1;
    const EventId next = word + 1 < count ? filter.next(trace, {static_cast<EventNumber>(64 * word + 63)}) : no_event();
    if (next != no_event()) goal |= uint64_t{has_bit(end, next.value)} << 63;
    return spread_down(goal, ~filter.stops.levels[0][word] >> 1) & bits_below(trace.event_count, word);
  });
}

/// The events that lead, along their process and through `open` events alone, to one of `goals`.
template <class Executor>
Bitmap before_run(const Site<Executor>& site, const Bitmap& goals, const Bitmap& open_events) {
  const uint64_t* const goal = goals.data();
  const uint64_t* const open = open_events.data();
  const uint64_t* const boundaries = site.trace().boundaries;
  const size_t count = goals.size();
  const SkipIndex stop_index =
      make_skip_index(site.executor, make_bitmap(site.executor, count, [=] CLEW_HD(size_t word) {
                        return goal[word] | ~open[word] | word_of_successors(boundaries, word, count);
                      }));
  const SkipIndexView stops = stop_index.view();
  return make_bitmap(site.executor, count, [=] CLEW_HD(size_t word) {
    const bool last_reaches = has_bit(goal, stops.next(static_cast<EventNumber>(64 * word + 63)));
    return spread_down(goal[word] | uint64_t{last_reaches} << 63, ~stops.levels[0][word]);
  });
}

/// Keeps those of `sends`, which are all paired, whose receive is one of `ends`.
template <class Executor>
void keep_paired_sends(const Site<Executor>& site, const Bitmap& sends, const Bitmap& ends) {
  site.bring({column::links});
  if (site.border != nullptr) return site.border->keep_paired_sends(sends, ends);
  const EventNumber* const links = site.trace().links;
  const uint64_t* const end = ends.data();
  site.executor.filter_bits(sends, [=] CLEW_HD(EventNumber send) { return has_bit(end, links[send]); });
}

/// Keeps those of `sends`, which are all in groups, for which every (or any) target is one of `ends`. Each group is
/// decided once, however many sends it has. `targets` is used up.
template <class Executor>
void keep_group_sends(const Site<Executor>& site, const Bitmap& sends, const Bitmap& targets, const Bitmap& ends,
                      bool every) {
  site.bring({column::links});
  const size_t words = words_for(site.trace().group_count);
  const Bitmap verdicts = site.executor.template zeroed<uint64_t>(2 * words);
  uint64_t* const some_end = verdicts.data();
  uint64_t* const some_other = some_end + words;
  const EventNumber* const groups = site.trace().links;
  const uint64_t* const end = ends.data();
  site.executor.filter_bits(targets, [=] CLEW_HD(EventNumber target) {
    set_shared_bit(has_bit(end, target) ? some_end : some_other, groups[target]);
    return true;
  });
  if (site.border != nullptr) site.border->unite(verdicts);
  site.executor.filter_bits(sends, [=] CLEW_HD(EventNumber send) {
    return has_bit(some_end, groups[send]) && !(every && has_bit(some_other, groups[send]));
  });
}

/// Those of `among` that send to `ends` alone, or if not `every`, to at least one of them.
template <class Executor>
EventSet sends_to(const Site<Executor>& site, EventSets<Executor>& sets, const EventSet& among, const EventSet& ends,
                  bool every) {
  if (ends.classes.empty()) return sets.nothing();
  const auto linked = [&](Side side, Linkage linkage) -> EventSet {
    const auto fitting = [&](const EventClass& type) { return type.linkage == linkage && side_of(type.kind) == side; };
    return {ClassSet::where(site.host_trace, fitting), {}};
  };
  EventSet paired = sets.both(among, linked(Side::Sources, Linkage::Pair));
  const bool any_receive_will_do = !ends.bits && ends.classes.includes(linked(Side::Targets, Linkage::Pair).classes);
  if (!paired.classes.empty() && !any_receive_will_do) {
    paired = sets.narrowed(paired, [&](const Bitmap& sends) { keep_paired_sends(site, sends, sets.bits(ends)); });
  }
  EventSet grouped = sets.both(among, linked(Side::Sources, Linkage::Group));
  if (!grouped.classes.empty()) {
    grouped = sets.narrowed(grouped, [&](const Bitmap& sends) {
      keep_group_sends(site, sends, sets.own_bits(linked(Side::Targets, Linkage::Group)), sets.bits(ends), every);
    });
  }
  return sets.either(paired, grouped);
}

}  // namespace clew::engine
