// What a search must know of a trace that still grows: where it would be guessing.
#pragma once

#include "matcher/engine/event_sets.hpp"
#include "matcher/engine/key_order.hpp"
#include "matcher/program/doubted_classes.hpp"

namespace clew::engine {

/// The events of which the program may read an attribute that is not settled, and the end of the trace.
template <class Executor>
SkipIndex index_unsettled(const Site<Executor>& site, const Program& program) {
  const TraceView trace = site.trace();
  const Buffer<Doubts> table = site.executor.upload(doubts_by_class(site.host_trace, program));
  const Doubts* const that_matter = table.data();
  const Bitmap events = select_bits(site.executor, trace.event_count, [=] CLEW_HD(EventNumber event) {
    return trace.doubts({event}).overlaps(that_matter[trace.class_id({event}).value]);
  });
  return index_either(site.executor, events.data(), events.data(), trace.event_count);
}

}  // namespace clew::engine
