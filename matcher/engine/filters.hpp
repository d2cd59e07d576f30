// Evaluates the `wrt` lists of a program.
#pragma once

#include "matcher/engine/event_sets.hpp"
#include "matcher/engine/filter_view.hpp"
#include "matcher/engine/key_order.hpp"
#include "matcher/engine/key_scan.hpp"

namespace clew::engine {

struct FilterIndex {
  EventSet visible;
  Bitmap visible_bits;
  SkipIndex stops;
  Buffer<EventId> next_with_key;

  FilterView view() const {
    return {visible_bits.data(), stops.view(), next_with_key.empty() ? nullptr : next_with_key.data()};
  }
};

/// For each of `cursors`, the next visible event on its process with the same key.
template <class Executor>
Buffer<EventId> link_same_keys(const Site<Executor>& site, const Bitmap& cursors, const Bitmap& visible_bits,
                               const std::vector<Field>& key) {
  const Executor& executor = site.executor;
  const TraceView trace = site.trace();
  const KeyOrder order = order_by_key(site, cursors, key);
  const size_t size = order.events.size();
  const EventNumber* const events = order.events.data();
  const uint64_t* const key_starts = order.key_starts.data();
  const uint64_t* const visible = visible_bits.data();
  const Bitmap visible_positions =
      select_bits(executor, size, [=] CLEW_HD(EventNumber i) { return has_bit(visible, events[i]); });
  const SkipIndex stop_index = index_either(executor, visible_positions.data(), key_starts, size);
  const SkipIndexView stops = stop_index.view();

  const Buffer<EventId> links = executor.template allocate<EventId>(trace.event_count + 1);  // Never empty.
  EventId* const next = links.data();
  executor.for_each(links.size(), [=] CLEW_HD(size_t event) { next[event] = no_event(); });
  executor.for_each(size, [=] CLEW_HD(size_t i) {
    const EventNumber stop = stops.next(static_cast<EventNumber>(i + 1));
    if (stop == size || has_bit(key_starts, stop)) return;
    if (events[stop] < trace.process_end({events[i]})) next[events[i]] = {events[stop]};
  });
  return links;
}

/// Without `shortcuts`, a CPU takes the GPU's way.
template <class Executor>
std::vector<FilterIndex> index_filters(const Site<Executor>& site, EventSets<Executor>& sets, const Program& program,
                                       [[maybe_unused]] bool shortcuts) {
  auto* link = &link_same_keys<Executor>;
  if constexpr (std::is_same_v<Executor, CpuExecutor>) link = shortcuts ? &scan_same_keys : link;
  std::vector<FilterIndex> indexes;
  for (const Filter& filter : program.filters) {
    EventSet visible = filter.entries.empty() ? sets.everything() : sets.nothing();
    for (const AtomTest entry : filter.entries) visible = sets.either(visible, sets.fitting(entry));
    visible = sets.both(visible, sets.within(program.within));
    FilterIndex index{visible, sets.bits(visible), {}, {}};
    if (filter.per.empty()) {
      index.stops =
          index_either(site.executor, index.visible_bits.data(), site.trace().boundaries, site.trace().event_count);
    } else {
      // The cursor may also come from an atom under another filter.
      EventSet cursors = sets.nothing();
      for (const Instruction& instruction : program.code) {
        if (instruction.opcode != Opcode::Take || instruction.argument == indexes.size()) continue;
        cursors.classes = cursors.classes | site.classes(instruction.test.classes);
      }
      index.next_with_key = link(site, sets.bits(sets.either(cursors, visible)), index.visible_bits, filter.per);
    }
    indexes.push_back(std::move(index));
  }
  return indexes;
}

}  // namespace clew::engine
