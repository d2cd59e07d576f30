#include "store/trace/counts.hpp"

#include <map>
#include <unordered_map>

#include "store/base/cpu_executor.hpp"

namespace clew {
namespace {

/// Gives each thread a copy of `blank` and a stretch of the events, and calls `count(copy, event)`.
template <class Part, class Count>
std::vector<Part> count_in_parts(EventNumber events, const Part& blank, Count count) {
  constexpr size_t least_stretch = 1 << 16;
  const CpuExecutor cpu;
  std::vector<Part> parts(std::min<size_t>(cpu.worker_count(), events / least_stretch + 1));
  cpu.run_workers(parts.size(), [&](size_t number) {
    Part part = blank;
    const size_t end = events * (number + 1) / parts.size();
    for (size_t event = events * number / parts.size(); event < end; ++event) count(part, event);
    parts[number] = std::move(part);
  });
  return parts;
}

std::vector<uint64_t> count_classes(const TraceView& trace, size_t class_count) {
  return CpuExecutor().histogram(trace.event_count, static_cast<int>(class_count),
                                 [ids = trace.class_ids](size_t event) { return static_cast<int>(ids[event]); });
}

void count_lone_sides(const TraceView& trace, Counts& counts) {
  const auto lone = [&](Side side) {
    return CpuExecutor().sum(trace.group_count, [&](size_t number) {
      const GroupId group{static_cast<uint32_t>(number)};
      return trace.groups.size(group, opposite(side)) == 0 ? trace.groups.size(group, side) : 0;
    });
  };
  counts.unreceived_in_groups = lone(Side::Sources);
  counts.unsent_in_groups = lone(Side::Targets);
}

struct LowestTags {
  std::map<int64_t, KindCounts> kept;
  uint64_t others = 0;

  void add(int64_t tag, Kind kind, uint64_t events) {
    if (kept.size() == most_tags && tag > kept.rbegin()->first) {
      others += events;
      return;
    }
    kept[tag][kind] += events;
    if (kept.size() > most_tags) others += kept.extract(--kept.end()).mapped().total();
  }
};

void count_tags(const TraceView& trace, ColumnView tags, Counts& counts) {
  if (tags.width == 0) return;
  const auto count = [&](LowestTags& part, size_t event) {
    if (tags[event] != absent) part.add(tags[event], trace.kind({static_cast<EventNumber>(event)}), 1);
  };
  LowestTags all;
  for (const LowestTags& part : count_in_parts(trace.event_count, all, count)) {
    all.others += part.others;
    for (const auto& [tag, events] : part.kept) {
      for (const Kind kind : {Kind::Send, Kind::Receive, Kind::Multicast, Kind::User}) all.add(tag, kind, events[kind]);
    }
  }
  for (const auto& [tag, events] : all.kept) counts.tags.push_back({tag, events});
  counts.with_other_tags = all.others;
}

ValueRange range_of_values(ColumnView values, EventNumber events) {
  const auto widen = [](ValueRange& range, const ValueRange& more) {
    range = {range.events + more.events, std::min(range.least, more.least), std::max(range.greatest, more.greatest)};
  };
  const auto count = [&](ValueRange& part, size_t event) {
    if (const int64_t value = values[event]; value != absent) widen(part, {1, value, value});
  };
  ValueRange range;
  for (const ValueRange& part : count_in_parts(values.width == 0 ? 0 : events, range, count)) widen(range, part);
  return range;
}

std::vector<Traffic> traffic_from(const Process& sender, const TraceView& trace, ColumnView peers, ColumnView sizes) {
  std::unordered_map<int64_t, Traffic> by_peer;
  for (EventId event = sender.first; event.value < sender.first.value + sender.event_count; ++event.value) {
    if (!is_send(trace.kind(event))) continue;
    Traffic& row = by_peer[std::max(peers[event.value], absent)];
    ++row.sends;
    const uint64_t bytes = std::max<int64_t>(sizes[event.value], 0);
    row.bytes += std::min(bytes, UINT64_MAX - row.bytes);
  }
  std::vector<Traffic> traffic;
  traffic.reserve(by_peer.size());
  for (const auto& [peer, row] : by_peer) {
    traffic.push_back({sender.pid, peer == absent ? std::nullopt : std::optional(Pid{peer}), row.sends, row.bytes});
  }
  std::ranges::sort(traffic, {}, &Traffic::to);
  return traffic;
}

std::vector<Traffic> count_traffic(const TraceView& trace, ColumnView peers, ColumnView sizes) {
  std::vector<std::vector<Traffic>> by_sender(trace.process_count);
  CpuExecutor().run_workers(by_sender.size(),
                            [&](size_t i) { by_sender[i] = traffic_from(trace.processes[i], trace, peers, sizes); });
  std::vector<Traffic> traffic;
  for (const std::vector<Traffic>& rows : by_sender) traffic.insert(traffic.end(), rows.begin(), rows.end());
  return traffic;
}

}  // namespace

Counts counts_of(const Trace& trace) {
  if (trace.data().file) return trace.data().file->counts();
  const TraceView& view = trace.view({column::links});
  Counts counts;
  counts.class_sizes = count_classes(view, trace.data().classes.size());
  count_lone_sides(view, counts);
  for (AttributeId id{0}; id.value < trace.data().attributes.size(); ++id.value) {
    const Column values = trace.unpack(column::of(id));
    counts.ranges.push_back(range_of_values(values.view(), view.event_count));
    if (id == attribute::tag) count_tags(view, values.view(), counts);
    if (id == attribute::bytes) counts.traffic = count_traffic(view, trace.unpack(column::peers).view(), values.view());
  }
  return counts;
}

}  // namespace clew
