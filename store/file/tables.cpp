#include "store/file/tables.hpp"

#include "store/trace/notes.hpp"

namespace clew {
namespace {

struct Table {
  SectionId section;
  std::string_view name;

  FieldReader read(const SectionFile& file) const { return file.table(section, name); }
};

constexpr Table column_table{{0}, "column table"}, process_table{{1}, "process table"}, class_table{{2}, "class table"},
    text_table{{3}, "text table"}, omission_table{{4}, "omission table"}, note_table{{5}, "note table"},
    count_table{{6}, "count table"};

struct ColumnRow {
  uint8_t width = 0;
  Prediction prediction = Prediction::None;
  std::string name;
};

// Each kind of row lists its fields once, for a FieldWriter and a FieldReader alike.

template <class Row, class Type>
concept RowOf = std::same_as<std::remove_const_t<Row>, Type>;

void transfer(auto& table, RowOf<ColumnRow> auto& row) { table.fields(row.width, row.prediction, row.name); }
void transfer(auto& table, RowOf<Process> auto& row) { table.fields(row.pid.value, row.rank, row.event_count); }
void transfer(auto& table, RowOf<std::string> auto& row) { table.fields(row); }
void transfer(auto& table, RowOf<uint64_t> auto& row) { table.fields(row); }
void transfer(auto& table, RowOf<Omission> auto& row) { table.fields(row.count, row.reason); }
void transfer(auto& table, RowOf<Tally<int64_t>> auto& row) { table.fields(row.value, row.events.counts); }
void transfer(auto& table, RowOf<ValueRange> auto& row) { table.fields(row.events, row.least, row.greatest); }

void transfer(auto& table, RowOf<EventClass> auto& row) {
  table.fields(row.kind, row.linkage, row.name.value, row.op.value, row.site.value);
}

void transfer(FieldWriter& table, const Traffic& row) {
  table.fields(row.from.value, row.to.value_or(Pid{absent}).value, row.sends, row.bytes);
}

void transfer(FieldReader& table, Traffic& row) {
  int64_t to = absent;
  table.fields(row.from.value, to, row.sends, row.bytes);
  if (to != absent) row.to = Pid{to};
}

template <class Row>
void transfer(FieldWriter& table, const std::vector<Row>& rows) {
  table.put<uint32_t>(rows.size());
  for (const Row& row : rows) transfer(table, row);
}

template <class Row>
void transfer(FieldReader& table, std::vector<Row>& rows) {
  for (auto left = table.get<uint32_t>(); left != 0; --left) transfer(table, rows.emplace_back());
}

void transfer(auto& table, RowOf<Counts> auto& counts) {
  table.fields(counts.unreceived_in_groups, counts.unsent_in_groups, counts.with_other_tags);
  transfer(table, counts.class_sizes);
  transfer(table, counts.ranges);
  transfer(table, counts.tags);
  transfer(table, counts.traffic);
}

template <class Content>
Words table_of(const Content& content, FieldWriter table = {}) {
  transfer(table, content);
  return deflate_table(table.bytes());
}

template <class Content>
Content content_of(FieldReader table) {
  Content content{};
  transfer(table, content);
  table.require_end();
  return content;
}

}  // namespace

std::vector<Words> write_tables(const Trace& trace, const std::vector<PackedColumn>& columns) {
  const TraceData& data = trace.data();
  FieldWriter opening;
  opening.fields(data.group_count, static_cast<uint8_t>(data.complete));
  std::vector<ColumnRow> rows;
  rows.reserve(columns.size());
  for (const PackedColumn& column : columns)
    rows.push_back({static_cast<uint8_t>(column.width), column.prediction, {}});
  for (AttributeId id{0}; id.value < data.attributes.size(); ++id.value) {
    rows[column::of(id).value].name = data.attributes[id.value].name;
  }
  return {table_of(rows, opening),   table_of(data.processes), table_of(data.classes),
          table_of(data.texts),      table_of(data.omissions), table_of(notes_json(trace.notes())),
          table_of(counts_of(trace))};
}

TraceData read_layout(const SectionFile& file) {
  TraceData data;
  FieldReader columns = column_table.read(file);
  data.group_count = columns.get<uint32_t>();
  data.complete = columns.get<uint8_t>() != 0;
  const auto rows = content_of<std::vector<ColumnRow>>(std::move(columns));
  if (rows.size() < column::first_attribute.value) throw InputError(file.damaged(column_table.name));

  data.processes = content_of<std::vector<Process>>(process_table.read(file));
  uint64_t events = 0;
  for (Process& process : data.processes) {
    process.first = {static_cast<EventNumber>(events)};
    events += process.event_count;
    if (events > max_wide_events || process.event_count > max_narrow_events)
      throw InputError(file.damaged(process_table.name));
  }
  if (events > max_events) refuse_events(events, file.complaint(""));
  data.classes = content_of<std::vector<EventClass>>(class_table.read(file));

  for (const auto& [width, prediction, name] : rows) {
    if (data.packed.size() >= column::first_attribute.value) data.attributes.push_back({name, {}});
    data.packed.push_back({data.event_count(), width, prediction});
  }
  return data;
}

std::vector<std::string> read_texts(const SectionFile& file) {
  return content_of<std::vector<std::string>>(text_table.read(file));
}

std::vector<Omission> read_omissions(const SectionFile& file) {
  return content_of<std::vector<Omission>>(omission_table.read(file));
}

Notes read_notes(const SectionFile& file) {
  const auto json = content_of<std::string>(note_table.read(file));
  try {
    return parse_notes(json);
  } catch (const InputError&) {
    throw InputError(file.damaged(note_table.name));
  }
}

void require_counts(const SectionFile& file) { file.require_whole(count_table.section, count_table.name); }

Counts read_counts(const SectionFile& file, size_t class_count, size_t attribute_count) {
  auto counts = content_of<Counts>(count_table.read(file));
  if (counts.class_sizes.size() != class_count || counts.ranges.size() != attribute_count) {
    throw InputError(file.damaged(count_table.name));
  }
  return counts;
}

}  // namespace clew
