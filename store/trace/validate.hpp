// The checks that let every reader of a trace index it without checking again. Those that give nothing throw
// InputError.
#pragma once

#include <optional>

#include "store/trace/trace_data.hpp"

namespace clew {

/// The small tables agree with each other and with the sizes of the columns.
void validate_tables(const TraceData& data);

/// Every event's class is in range, and its link is sound. `outline` has the trace's tables.
void validate_plain_events(const TraceData& data, TraceView outline);

/// No group has a `W` among its sources and more than one target.
void validate_groups(const TraceView& trace);

/// What the values of a packed column must stay below, if anything.
std::optional<int64_t> value_limit(const TraceData& data, ColumnId id);

[[noreturn]] void refuse_unsound(const TraceData& data, ColumnId id);

/// What one end of a pair adds to a fingerprint: a send a hash of the pair, and its receive the opposite.
CLEW_INLINE uint64_t pair_fingerprint(uint64_t event, uint64_t link, bool receives) {
  uint64_t hash = ((receives ? link << 32 | event : event << 32 | link) + 1) * 0x9E37'79B9'7F4A'7C15;
  hash = (hash ^ hash >> 32) * 0xBF58'476D'1CE4'E5B9;
  return receives ? 0 - hash : hash;
}

/// Whether every link is in range, and the two events of each pair are a send and a receive that name each other. Only
/// the first keeps readers within the trace. For the second a fingerprint will do, which needs no random access.
template <class Executor>
bool links_are_sound(const Executor& executor, const TraceView& trace) {
  const Buffer<uint64_t> faults = executor.template zeroed<uint64_t>(1);
  uint64_t* const fault = faults.data();
  const uint64_t fingerprint = executor.sum(trace.event_count, [=] CLEW_HD(size_t event) -> uint64_t {
    const EventClass& type = trace.class_of({static_cast<EventNumber>(event)});
    const uint64_t link = trace.links[event];
    const bool paired = type.linkage == Linkage::Pair;
    if (link >= (paired ? trace.event_count : trace.group_count) && type.linkage != Linkage::None) shared_or(*fault, 1);
    return paired ? pair_fingerprint(event, link, type.kind == Kind::Receive) : 0;
  });
  return fingerprint == 0 && executor.download(fault, 1).front() == 0;
}

}  // namespace clew
