#include "store/trace/validate.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "store/trace/find_event.hpp"
#include "store/trace/trace.hpp"

namespace clew {
namespace {

void require(bool holds, std::string_view part) {
  if (!holds) throw InputError(fmt::format("the trace's {} are inconsistent", part));
}

bool fits(const Column& column, size_t rows) {
  return (column.width == 0 || std::has_single_bit(column.width)) && column.width <= 8 &&
         column.bytes.size() == rows * column.width;
}

bool plain_columns_fit(const TraceData& data) {
  const size_t events = data.event_count();
  return data.links.size() == events && fits(data.class_ids, events) &&
         std::ranges::all_of(data.attributes,
                             [&](const AttributeColumn& column) { return fits(column.values, events); });
}

bool packed_columns_fit(const TraceData& data) {
  const EventNumber events = data.event_count();
  const auto packed_fits = [&](const PackedColumn& column) { return column.rows == events && column.is_well_formed(); };
  return data.packed.size() == data.column_count() && std::ranges::all_of(data.packed, packed_fits) &&
         (events == 0 || (data.packed[column::classes.value].width != 0 &&
                          data.packed[column::links.value].width == stored_link_width(events)));
}

}  // namespace

void validate_tables(const TraceData& data) {
  const size_t events = data.event_count();
  require(events <= max_events && data.group_count <= std::min<uint64_t>(events / 2, max_groups), "events");
  require(data.packed.empty() ? plain_columns_fit(data) : packed_columns_fit(data), "columns");

  uint64_t next_event = 0;
  int64_t last_pid = -1;
  for (const Process& process : data.processes) {
    require(
        process.pid.value > last_pid && process.first.value == next_event && process.event_count <= max_narrow_events,
        "processes");
    last_pid = process.pid.value;
    next_event += process.event_count;
  }
  require(next_event == events, "processes");

  const std::unordered_set<std::string_view> texts(data.texts.begin(), data.texts.end());
  require(!data.texts.empty() && data.texts.front().empty() && texts.size() == data.texts.size(), "texts");
  for (const EventClass& type : data.classes) {
    require(type.kind <= Kind::User && type.linkage <= (type.kind == Kind::User ? Linkage::None : Linkage::Group) &&
                std::max({type.name.value, type.op.value, type.site.value}) < data.texts.size(),
            "event classes");
  }

  require(data.attributes.size() - standard_attributes.size() <= max_user_attributes, "attributes");
  std::unordered_set<std::string_view> names(derived_attributes.begin(), derived_attributes.end());
  for (size_t id = 0; id < data.attributes.size(); ++id) {
    const AttributeColumn& attribute = data.attributes[id];
    require(names.insert(attribute.name).second &&
                (id >= standard_attributes.size() || attribute.name == standard_attributes[id]),
            "attributes");
  }
}

void validate_plain_events(const TraceData& data, TraceView outline) {
  outline.class_ids = data.class_ids.view();
  outline.links = data.links.data();
  const auto unknown = [&](size_t event) {
    return static_cast<uint64_t>(outline.class_ids[event]) >= data.classes.size();
  };
  require(CpuExecutor().sum(outline.event_count, unknown) == 0, "event classes");
  require(links_are_sound(CpuExecutor(), outline), "messages");
}

std::optional<int64_t> value_limit(const TraceData& data, ColumnId id) {
  return id == column::classes ? std::optional<int64_t>(data.classes.size()) : std::nullopt;
}

void refuse_unsound(const TraceData& data, ColumnId id) {
  if (data.file) data.file->refuse(id);
  throw InputError("the trace's packed columns are inconsistent");
}

void validate_groups(const TraceView& trace) {
  if (trace.group_count == 0) return;
  const std::optional<EventId> send = find_event(trace, [&](EventId event) {
    return trace.kind(event) == Kind::Send && trace.hyperedge_size(event, Side::Targets) > 1;
  });
  if (!send) return;
  std::vector<EventId> targets;
  trace.for_each_other_end(*send, [&](EventId target) { targets.push_back(target); });
  throw InputError(fmt::format(
      "the send at {} has {} receivers, the first at {} and {}; a W has at most one, so make it an M or give each "
      "message its own msg",
      place_text(trace, *send), targets.size(), place_text(trace, targets[0]), place_text(trace, targets[1])));
}

}  // namespace clew
