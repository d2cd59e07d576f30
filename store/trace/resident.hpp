#pragma once

#include <optional>

#include "store/trace/trace_data.hpp"

namespace clew {

/// A trace in the memory of one processor: its tables at once, and each column when it is brought. A packed column
/// travels packed, and that processor unpacks it. It is compiled once for each executor.
template <class Executor>
class Resident {
 public:
  /// `data` must outlive it.
  Resident(Executor executor, const TraceData& data);

  /// A column that has not been brought has its width and no bytes.
  const TraceView& view() const { return view_; }
  bool has(ColumnId id) const { return present_[id.value]; }
  const Column& column(ColumnId id) const { return columns_[id.value]; }

  // These bring what the column depends on, and throw InputError for a damaged file.

  void bring(ColumnId id);
  /// Like `bring`, but keeps only what the column depends on.
  Column fetch(ColumnId id);

  /// Takes a column that is in the processor's memory already. The class ids come first.
  void put(ColumnId id, const Column& values);

 private:
  Column fetch_plain(ColumnId id);
  Column fetch_packed(ColumnId id);

  Executor executor_;
  const TraceData& data_;
  TraceView view_;
  std::vector<Column> columns_;
  std::vector<bool> present_;
  Buffer<EventClass> classes_;
  Buffer<Process> processes_;
  Buffer<Doubts> doubts_;
  Buffer<ProcessIndex> process_hints_;
  Buffer<ColumnView> attributes_;
  Bitmap boundaries_;
  Hypergraph groups_;
  Buffer<uint32_t> group_sizes_;
};

}  // namespace clew
