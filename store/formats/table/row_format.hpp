#pragma once

#include "store/trace/trace.hpp"

namespace clew {

enum class Syntax : uint8_t { Jsonl, Csv };

/// Writes events as the rows of a table. All text is escaped beforehand, once a class.
class RowFormat {
 public:
  /// With a `chain` it is a table of matches, whose rows also say which match, and where the event stands.
  RowFormat(const Trace& trace, Syntax syntax, const std::optional<std::string>& chain = {});

  /// The field that holds an attribute: its own name, unless a reader would take that for something else.
  const std::string& field_for(AttributeId id) const { return fields_[id.value]; }

  /// The names of a CSV file's columns, with no line break.
  const std::string& header() const { return header_; }
  size_t longest_row() const { return longest_row_; }

  /// The JSON fields that other rows have and that of `event` has not, each after a comma. DuckDB learns a file's
  /// fields from its first rows.
  std::string fields_lacked(EventId event) const;

  // These return the end of what they wrote.

  char* format(EventId event, char* out) const;
  char* format_in_match(EventId event, uint64_t match, bool is_start, char* out) const;

 private:
  std::string number_column(const std::string& name);
  int64_t value_of(EventId event, AttributeId id) const;
  char* finish_row(EventId event, const Process& process, char* out) const;
  EventNumber first_of_hyperedge(EventId event) const;

  const TraceView& trace_;
  std::span<const EventClass> classes_;
  bool is_csv_;
  bool of_matches_;
  std::vector<std::string> fields_;
  std::string header_;
  size_t longest_row_ = 0;
  // What comes before each number.
  std::string match_, start_, pid_, index_, msg_, rank_;
  std::vector<std::pair<AttributeId, std::string>> attributes_;
  std::vector<std::string> class_fields_;
};

}  // namespace clew
