#pragma once

#include <chrono>
#include <optional>

#include "store/trace/trace_data.hpp"

namespace clew {

/// A recorded run on the host. It never changes. Packed columns are unpacked when they are first asked for, so
/// whatever gives values may throw InputError for a damaged file. Threads may share a trace.
class Trace {
 public:
  /// Throws InputError if `data` contradicts itself. It does not look for causal cycles: an EventSink does.
  explicit Trace(TraceData data);
  Trace(Trace&&) noexcept;
  Trace& operator=(Trace&&) noexcept;
  ~Trace();

  /// Its tables. Read columns through a view.
  const TraceData& data() const { return *data_; }

  // These are one view, which gains columns as they are asked for. Reading any other through it is a fault.

  /// With every column.
  const TraceView& view() const;
  /// With these columns. Each brings the class ids along, and the links bring the groups.
  const TraceView& view(const std::vector<ColumnId>& columns) const;
  /// With no column: enough to say where an event stands.
  const TraceView& outline() const { return *view_; }

  /// One value, for which only its block is unpacked, until so many are asked for that the column is worth it.
  int64_t value(ColumnId column, EventId event) const;
  const EventClass& class_of(EventId event) const { return data_->classes[value(column::classes, event)]; }
  /// The values of `count` events from `first` on. Only their blocks are unpacked, and the trace keeps none.
  Column rows(ColumnId column, EventId first, EventNumber count) const;
  /// For which the link column is read, but not kept.
  const HypergraphView& groups() const;
  /// A column for one pass, which the trace does not keep.
  Column unpack(ColumnId column) const;
  /// All that has been spent on unpacking and indexing columns.
  std::chrono::nanoseconds unpacking_time() const;

  const Notes& notes() const;
  EventNumber event_count() const { return view_->event_count; }
  uint32_t rank_count() const { return rank_count_; }
  const std::string& text(TextId id) const { return data_->texts[id.value]; }
  std::optional<EventId> find(Place place) const;
  std::optional<AttributeId> find_attribute(std::string_view name) const;

 private:
  class Columns;

  std::unique_ptr<const TraceData> data_;
  std::unique_ptr<Columns> columns_;
  const TraceView* view_ = nullptr;
  uint32_t rank_count_ = 0;
};

/// "[pid, index]"
std::string place_text(const TraceView& trace, EventId event);

}  // namespace clew
