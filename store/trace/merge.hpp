// What runs.hpp declares, for either executor. One column is unpacked at a time, so the whole trace never is.
#pragma once

#include "store/trace/linking.hpp"
#include "store/trace/resident.hpp"
#include "store/trace/runs.hpp"

namespace clew {

// on_gpu.cu defines these.
void merge_on_gpu(Runs& runs, TraceData& data);
std::vector<PackedColumn> pack_on_gpu(const TraceData& data);

struct Linked {
  Column class_ids;
  Buffer<EventNumber> links;
};

/// `take(id)` gives a column of the runs by event number. `data` gains its classes and its number of groups.
template <class Executor, class Take>
Linked link_events(const Executor& executor, const RunNames& names, Take take, TraceData& data) {
  const EventNumber events = data.event_count();
  const Buffer<EventClass> shapes = executor.upload(names.shapes);
  const Column shape_ids = take(run_column::shapes);
  const Buffer<EventNumber> links = executor.template zeroed<EventNumber>(events);
  const Buffer<Linkage> linkages = executor.template zeroed<Linkage>(events);
  const Linking linking{events, shape_ids.view(), shapes.data(), links.data(), linkages.data()};
  data.group_count = link_messages(executor, linking, take(run_column::messages).view(), names.message_count);
  link_channels(executor, linking, take(run_column::channels).view(), take(run_column::turns).view(),
                names.channel_count, names.pairing_batch);
  data.classes.clear();
  return {classify(executor, names.shapes, shape_ids.view(), linkages, data.classes), links};
}

template <class Executor>
PackedColumn pack_for_host(const Executor& executor, const TraceView& trace, ColumnId id, const Column& values) {
  const ColumnView contexts = id == column::classes ? ColumnView{} : trace.class_ids;
  const Column stored =
      id == column::links ? with_width(executor, values, stored_link_width(trace.event_count)) : values;
  return packed_on_host(executor, pack_column(executor, stored.view(), trace.event_count, contexts));
}

template <class Executor>
void merge_with(const Executor& executor, Runs& runs, bool use_up, TraceData& data) {
  const auto unpack = [&](RunColumnId id, ColumnView contexts, const Buffer<Move>& moves) {
    std::vector<PackedColumn> parts;
    for (const PackedColumn& part : runs.columns[id.value]) parts.push_back(mirror_packed(executor, part));
    return unpack_reordered(executor, parts, contexts, moves);
  };
  const Column shapes_by_row = unpack(run_column::shapes, {}, executor.upload(std::vector<Move>{{0, 0}}));
  const Buffer<Move> moves = executor.upload(runs.moves);
  const auto take = [&](RunColumnId id) {
    Column values = unpack(id, shapes_by_row.view(), moves);
    if (use_up) runs.columns[id.value].clear();
    return values;
  };

  const Linked linked = link_events(executor, runs.names, take, data);
  Resident<Executor> trace(executor, data);
  trace.put(column::classes, linked.class_ids);
  trace.put(column::links, Column::of(linked.links));
  trace.put(column::of(attribute::peer), take({run_column::first_attribute.value + attribute::peer.value}));
  std::vector<PackedColumn> packed;
  for (ColumnId id{0}; id.value < data.column_count(); ++id.value) {
    const Column values = trace.has(id) || id == column::peers
                              ? trace.fetch(id)
                              : take({run_column::first_attribute.value + id.value - column::first_attribute.value});
    packed.push_back(pack_for_host(executor, trace.view(), id, values));
  }
  data.packed = std::move(packed);
}

template <class Executor>
std::vector<PackedColumn> pack_with(const Executor& executor, const TraceData& data) {
  Resident<Executor> trace(executor, data);
  std::vector<PackedColumn> packed;
  for (ColumnId id{0}; id.value < data.column_count(); ++id.value) {
    const Column values = trace.fetch(id);
    packed.push_back(pack_for_host(executor, trace.view(), id, values));
  }
  return packed;
}

}  // namespace clew
