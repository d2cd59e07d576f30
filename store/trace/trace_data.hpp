#pragma once

#include <string>
#include <vector>

#include "store/packed/packed_column.hpp"
#include "store/trace/trace_view.hpp"

namespace clew {

/// The class ids, the links, the peers that chains see, and then the attributes.
using ColumnId = Id<struct ColumnTag>;

namespace column {
inline constexpr ColumnId classes{0}, links{1}, peers{2}, first_attribute{3};
constexpr ColumnId of(AttributeId attribute) { return {first_attribute.value + attribute.value}; }
}  // namespace column

struct AttributeColumn {
  std::string name;
  Column values;
};

/// Something that the trace's source held and the trace does not.
struct Omission {
  std::string reason;
  uint64_t count;

  friend bool operator==(const Omission&, const Omission&) = default;
};

/// The reason for leaving out values of a log's field.
inline std::string field_omission(const std::string& field, std::string_view cause) {
  return "field '" + field + "': " + std::string(cause);
}

/// How the snapshot of a growing trace differs from a whole one.
struct Frontier {
  Buffer<Doubts> doubts;  ///< One an event, or none at all.
  bool running = false;
  bool more_processes = false;  ///< NPROCS may still grow.
  bool more_ranks = false;
};

struct Counts;
struct Notes;

/// The file in which a trace's packed columns lie. Each call throws InputError, naming the part that is damaged.
class TraceFile {
 public:
  virtual ~TraceFile() = default;

  virtual void check(ColumnId column) const = 0;
  virtual void check(ColumnId column, uint32_t block) const = 0;
  /// These blocks of every column, if the file is one of those small enough to be checked whole.
  virtual void check_if_quick(uint32_t first_block, uint32_t end_block) const = 0;
  /// For a column whose checksum is right and whose content is not.
  [[noreturn]] virtual void refuse(ColumnId column) const = 0;
  virtual Counts counts() const = 0;
};

/// All that a file must keep of a trace, and its frontier. Its columns are either all plain or all packed.
struct TraceData {
  std::vector<Process> processes;   ///< Sorted by pid; their events follow each other without gaps.
  std::vector<std::string> texts;   ///< Distinct; the first is empty.
  std::vector<EventClass> classes;  ///< Each is the class of some event, which may have left a window.
  Column class_ids;
  Buffer<EventNumber> links;  ///< One an event; see Linkage.
  uint32_t group_count = 0;
  std::vector<AttributeColumn> attributes;  ///< `standard_attributes`, then the user's.
  bool complete = true;                     ///< False if the run was cut short or events were dropped.
  std::vector<Omission> omissions;
  Frontier frontier = {};
  std::shared_ptr<const Notes> notes = {};  ///< Null if there are none.
  /// By ColumnId, on the host, with the class ids as the others' contexts. The plain columns then have no bytes.
  std::vector<PackedColumn> packed = {};
  std::shared_ptr<const TraceFile> file = {};  ///< Null unless `packed` lies in one.

  EventNumber event_count() const {
    return processes.empty() ? 0 : processes.back().first.value + processes.back().event_count;
  }
  uint32_t column_count() const { return column::first_attribute.value + attributes.size(); }
};

}  // namespace clew
