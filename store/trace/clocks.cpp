// A process's clock has an offset, which is raised whenever a receive would stand before its send, so the distances
// between its later events stay. One replay learns the offsets. The second starts from them, so a clock that is off by
// a constant is shifted as a whole, and only one that drifts shows steps.

#include "store/trace/clocks.hpp"

#include <fmt/format.h>

#include <map>

#include "store/base/cpu_executor.hpp"
#include "store/packed/packing.hpp"
#include "store/trace/notes.hpp"
#include "store/trace/replay.hpp"

namespace clew {
namespace {

bool some_receive_is_early(const TraceView& trace, ColumnView times) {
  const auto time_or = [&](EventId event, int64_t none) {
    return times[event.value] == absent ? none : times[event.value];
  };
  const auto early_pair = [&](size_t number) {
    const EventId event{static_cast<EventNumber>(number)};
    const EventClass& type = trace.class_of(event);
    return type.linkage == Linkage::Pair && type.kind == Kind::Receive &&
           time_or(event, INT64_MAX) < time_or(trace.partner(event), INT64_MIN);
  };
  const auto early_group = [&](size_t number) {
    const GroupId group{static_cast<uint32_t>(number)};
    int64_t sent = INT64_MIN;
    int64_t received = INT64_MAX;
    trace.groups.for_each_member(group, Side::Sources, [&](EventId at) { sent = std::max(sent, time_or(at, sent)); });
    trace.groups.for_each_member(group, Side::Targets,
                                 [&](EventId at) { received = std::min(received, time_or(at, received)); });
    return received < sent;
  };
  const CpuExecutor cpu;
  return cpu.sum(trace.event_count, early_pair) != 0 || cpu.sum(trace.group_count, early_group) != 0;
}

/// Fills `shifted`, and raises `offsets`.
void shift_times(const TraceView& trace, ColumnView times, std::vector<uint64_t>& offsets, ColumnView shifted) {
  std::vector<int64_t> last_sent(trace.group_count, INT64_MIN);
  const Replay replay(trace, [&](ProcessIndex process, EventId event) {
    int64_t time = times[event.value];
    if (time == absent) return shifted.set(event.value, absent);
    uint64_t& offset = offsets[process.value];
    if (__builtin_add_overflow(time, offset, &time)) time = INT64_MAX;
    const EventClass& type = trace.class_of(event);
    if (type.kind == Kind::Receive && type.linkage != Linkage::None) {
      const bool paired = type.linkage == Linkage::Pair;
      const int64_t sent = paired ? shifted[trace.partner(event).value] : last_sent[trace.group(event).value];
      if (sent > time && sent != absent) {
        offset += static_cast<uint64_t>(sent) - static_cast<uint64_t>(time);
        time = sent;
      }
    } else if (type.linkage == Linkage::Group) {
      int64_t& last = last_sent[trace.group(event).value];
      last = std::max(last, time);
    }
    shifted.set(event.value, time == absent ? 0 : time);
  });
}

/// Makes the least offset 0, and gives each thread at least the offset of its rank's main thread, whose clock it has.
void settle_offsets(const std::vector<Process>& processes, std::vector<uint64_t>& offsets) {
  std::map<int64_t, uint64_t> of_ranks;
  for (size_t i = 0; i < processes.size(); ++i) {
    if (processes[i].rank == processes[i].pid.value) of_ranks[processes[i].rank] = offsets[i];
  }
  for (size_t i = 0; i < processes.size(); ++i) offsets[i] = std::max(offsets[i], of_ranks[processes[i].rank]);
  const uint64_t least = std::ranges::min(offsets);
  for (uint64_t& offset : offsets) offset -= least;
}

}  // namespace

Trace with_aligned_times(Trace trace) {
  const ColumnId id = column::of(attribute::time);
  const TraceView& view = trace.view({column::links});
  const Column times = trace.unpack(id);
  if (times.width == 0 || !some_receive_is_early(view, times.view())) return trace;

  const Column shifted = Column::allocate(view.event_count, sizeof(int64_t));
  std::vector<uint64_t> offsets(view.process_count);
  shift_times(view, times.view(), offsets, shifted.view());
  settle_offsets(trace.data().processes, offsets);
  shift_times(view, times.view(), offsets, shifted.view());

  TraceData data = trace.data();
  if (data.packed.empty()) {
    data.attributes[attribute::time.value].values = shifted;
  } else {
    data.packed[id.value] = pack_column(CpuExecutor(), shifted.view(), view.event_count, view.class_ids);
  }
  const auto notes = std::make_shared<Notes>(trace.notes());
  notes->remarks.push_back(fmt::format(
      "times were moved forward by up to {} ns, so that no receive stands before its send", std::ranges::max(offsets)));
  data.notes = notes;
  return Trace(std::move(data));
}

}  // namespace clew
