// The members of Resident, and what they derive from a trace's columns.
#pragma once

#include <algorithm>

#include "store/cbst/mark.hpp"
#include "store/packed/packing.hpp"
#include "store/trace/resident.hpp"
#include "store/trace/validate.hpp"

namespace clew {

template <class Executor>
Buffer<ProcessIndex> hint_processes(const Executor& executor, const TraceView& trace) {
  const auto hints = executor.template allocate<ProcessIndex>((trace.event_count >> TraceView::hint_shift) + 2);
  ProcessIndex* const hint = hints.data();
  executor.for_each(hints.size(), [=] CLEW_HD(size_t i) {
    const uint32_t last = trace.process_count == 0 ? 0 : trace.process_count - 1;
    hint[i] = trace.process_between({0}, {last}, {static_cast<EventNumber>(i << TraceView::hint_shift)});
  });
  return hints;
}

template <class Executor>
Bitmap mark_boundaries(const Executor& executor, const TraceView& trace) {
  const Bitmap boundaries = executor.template zeroed<uint64_t>(words_for(trace.event_count));
  uint64_t* const words = boundaries.data();
  executor.for_each(trace.process_count + size_t{1}, [=] CLEW_HD(size_t i) {
    set_shared_bit(words, i < trace.process_count ? trace.processes[i].first.value : trace.event_count);
  });
  return boundaries;
}

template <class Executor>
Buffer<uint32_t> measure_groups(const Executor& executor, const TraceView& trace) {
  const auto sizes = executor.template allocate<uint32_t>(2 * size_t{trace.group_count} + 1);
  uint32_t* const size = sizes.data();
  executor.for_each(sizes.size() - 1, [=] CLEW_HD(size_t i) {
    const GroupId group{static_cast<uint32_t>(i / 2)};
    const Side side = i % 2 == 0 ? Side::Sources : Side::Targets;
    size[row_key(group, side).value] = trace.groups.size(group, side);
  });
  return sizes;
}

template <class Executor>
Column derive_peers(const Executor& executor, const TraceView& trace, uint32_t width) {
  const Column peers{executor.template allocate<std::byte>(size_t{trace.event_count} * width), width};
  const ColumnView out = peers.view();
  const AttributeId recorded = attribute::peer;
  executor.for_each(trace.event_count, [=] CLEW_HD(size_t number) {
    const EventId event{static_cast<EventNumber>(number)};
    const EventClass& type = trace.class_of(event);
    int64_t peer = trace.recorded(event, recorded);
    if (type.linkage == Linkage::Pair) peer = trace.process_of(trace.partner(event)).pid.value;
    if (type.linkage == Linkage::Group) {
      const CbstNode* others = trace.groups.store.find(row_key(trace.group(event), opposite(side_of(type.kind))));
      if (others != nullptr) {
        peer = others->length == 1 ? trace.process_of(trace.groups.member(others->first)).pid.value : absent;
      }
    }
    out.set(number, peer);
  });
  return peers;
}

template <class Executor>
void set_attribute_view(const Executor& executor, ColumnView* entry, ColumnView values) {
  executor.for_each(1, [=] CLEW_HD(size_t /*only*/) { *entry = values; });
}

template <class Executor>
Resident<Executor>::Resident(Executor executor, const TraceData& data)
    : executor_(std::move(executor)),
      data_(data),
      columns_(data.column_count()),
      present_(data.column_count()),
      classes_(executor_.upload(data.classes)),
      processes_(executor_.upload(data.processes)),
      doubts_(executor_.mirror(data.frontier.doubts)) {
  std::vector<ColumnView> attributes(data.attributes.size() + 1);
  for (size_t id = 0; id < data.attributes.size(); ++id) attributes[id].width = data.attributes[id].values.width;
  attributes_ = executor_.upload(attributes);
  view_.event_count = data.event_count();
  view_.process_count = data.processes.size();
  view_.group_count = data.group_count;
  view_.running = data.frontier.running;
  view_.class_ids.width = view_.peers.width = 1;
  view_.classes = classes_.data();
  view_.processes = processes_.data();
  view_.attributes = attributes_.data();
  view_.event_doubts = data.frontier.doubts.empty() ? nullptr : doubts_.data();
  process_hints_ = hint_processes(executor_, view_);
  view_.process_hints = process_hints_.data();
}

template <class Executor>
void Resident<Executor>::bring(ColumnId id) {
  if (!has(id)) put(id, fetch(id));
}

template <class Executor>
Column Resident<Executor>::fetch(ColumnId id) {
  if (has(id)) return column(id);
  if (id != column::classes) bring(column::classes);
  return data_.packed.empty() ? fetch_plain(id) : fetch_packed(id);
}

template <class Executor>
Column Resident<Executor>::fetch_plain(ColumnId id) {
  if (id == column::peers) {
    const ColumnId recorded = column::of(attribute::peer);
    bring(column::links);
    bring(recorded);
    const uint32_t pid_width = data_.processes.empty() ? 0 : width_of(data_.processes.back().pid.value);
    return derive_peers(executor_, view_, std::max(pid_width, column(recorded).width));
  }
  const Column host = id == column::classes ? data_.class_ids
                      : id == column::links ? Column::of(data_.links)
                                            : data_.attributes[id.value - column::first_attribute.value].values;
  return {executor_.mirror(host.bytes), host.width};
}

template <class Executor>
Column Resident<Executor>::fetch_packed(ColumnId id) {
  if (data_.file) data_.file->check(id);
  std::optional<Column> values = unpack_column(executor_, mirror_packed(executor_, data_.packed[id.value]),
                                               column(column::classes).view(), value_limit(data_, id));
  if (!values) refuse_unsound(data_, id);
  if (id == column::links) values = with_width(executor_, *values, sizeof(EventNumber));
  if (id == column::links && data_.file) {
    TraceView linked = view_;
    linked.links = reinterpret_cast<const EventNumber*>(values->bytes.data());
    if (!links_are_sound(executor_, linked)) refuse_unsound(data_, id);
  }
  return *values;
}

template <class Executor>
void Resident<Executor>::put(ColumnId id, const Column& values) {
  if (id == column::classes) {
    boundaries_ = mark_boundaries(executor_, view_);
    view_.boundaries = boundaries_.data();
    view_.class_ids = values.view();
  } else if (id == column::links) {
    view_.links = reinterpret_cast<const EventNumber*>(values.bytes.data());
    const OperationMark<Executor> mark("cbst_build");
    groups_ = build_groups(executor_, view_);
    view_.groups = groups_.view();
    group_sizes_ = measure_groups(executor_, view_);
    view_.group_sizes = group_sizes_.data();
  } else if (id == column::peers) {
    view_.peers = values.view();
  } else {
    set_attribute_view(executor_, attributes_.data() + (id.value - column::first_attribute.value), values.view());
  }
  columns_[id.value] = values;
  present_[id.value] = true;
}

}  // namespace clew
