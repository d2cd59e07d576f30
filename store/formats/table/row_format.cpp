#include "store/formats/table/row_format.hpp"

#include <charconv>

#include "store/formats/json_text.hpp"
#include "store/formats/plain_text.hpp"
#include "store/formats/table/csv_cells.hpp"

namespace clew {
namespace {

constexpr size_t longest_number = 20;

char* put(char* out, std::string_view text) { return std::copy(text.begin(), text.end(), out); }
char* put(char* out, int64_t number) { return std::to_chars(out, out + longest_number, number).ptr; }

std::string field_name(const Trace& trace, uint32_t attribute, bool of_matches) {
  std::string field = trace.data().attributes[attribute].name;
  const bool reserved = meaning_of(field).role != Role::User || field == trace_wide_field ||
                        (of_matches && (field == "chain" || field == "match" || field == "is_start"));
  if (attribute < standard_attributes.size() || (!reserved && !field.empty() && trimmed(field) == field)) return field;
  field = trimmed(field);
  do {
    field += '_';
  } while (trace.find_attribute(field));
  return field;
}

}  // namespace

RowFormat::RowFormat(const Trace& trace, Syntax syntax, const std::optional<std::string>& chain)
    : trace_(trace.view()),
      classes_(trace.data().classes),
      is_csv_(syntax == Syntax::Csv),
      of_matches_(chain.has_value()) {
  const auto text_field = [&](const char* name, std::string_view text) -> std::string {
    if (is_csv_) return ',' + csv_text(text);
    return text.empty() ? "" : ',' + json_text(name) + ':' + json_text(text);
  };
  const auto as_first = [&](const std::string& field) { return (is_csv_ ? "" : "{") + field.substr(1); };
  if (chain) {
    header_ = ",chain";
    match_ = as_first(text_field("chain", *chain) + number_column("match"));
    start_ = number_column("is_start");
    pid_ = number_column("pid");
    index_ = number_column("index");
  } else {
    pid_ = as_first(number_column("pid"));
  }
  size_t longest_class = 0;
  for (const EventClass& type : trace.data().classes) {
    std::string& fields = class_fields_.emplace_back(text_field("kind", std::string(1, letter_of(type.kind))));
    for (const auto& [name, text] : {std::pair("name", type.name), {"op", type.op}, {"site", type.site}}) {
      fields += text_field(name, trace.text(text));
    }
    longest_class = std::max(longest_class, fields.size());
  }
  // DuckDB takes quotes for text unless it sees one in the first rows.
  const bool quotes =
      std::ranges::any_of(class_fields_, [](const std::string& fields) { return contains(fields, "\""); });
  header_ += quotes ? R"(,kind,"name",op,site)" : ",kind,name,op,site";
  msg_ = number_column("msg");
  rank_ = number_column("rank");
  for (AttributeId id{0}; id.value < trace.data().attributes.size(); ++id.value) {
    fields_.push_back(field_name(trace, id.value, of_matches_));
    if (trace_.attributes[id.value].width != 0 || (of_matches_ && id == attribute::peer)) {
      attributes_.emplace_back(id, number_column(fields_.back()));
    }
  }
  header_.erase(0, 1);
  longest_row_ += match_.size() + longest_class + std::string_view("}\n").size();
}

std::string RowFormat::number_column(const std::string& name) {
  header_ += ',' + csv_text(name);
  std::string before = is_csv_ ? "," : ',' + json_text(name) + ':';
  longest_row_ += before.size() + longest_number;
  return before;
}

char* RowFormat::format(EventId event, char* out) const {
  const Process& process = trace_.process_of(event);
  return finish_row(event, process, put(put(out, pid_), process.pid.value));
}

char* RowFormat::format_in_match(EventId event, uint64_t match, bool is_start, char* out) const {
  const Place place = trace_.place(event);
  out = put(put(out, match_), static_cast<int64_t>(match));
  out = put(put(out, start_), is_start ? "1" : "0");
  out = put(put(out, pid_), place.pid.value);
  out = put(put(out, index_), static_cast<int64_t>(place.index));
  return finish_row(event, trace_.process_of(event), out);
}

std::string RowFormat::fields_lacked(EventId event) const {
  std::string fields;
  const auto add = [&](const std::string& before) { fields += before + "null"; };
  const EventClass& own = trace_.class_of(event);
  for (const auto& [name, text] :
       {std::pair("name", &EventClass::name), {"op", &EventClass::op}, {"site", &EventClass::site}}) {
    const auto has_it = [member = text](const EventClass& type) { return (type.*member).value != 0; };
    if (!has_it(own) && std::ranges::any_of(classes_, has_it)) add(',' + json_text(name) + ':');
  }
  const auto communicates = [](const EventClass& type) { return type.kind != Kind::User; };
  if (!communicates(own) && std::ranges::any_of(classes_, communicates)) add(msg_);
  const auto names_rank = [](const Process& process) { return process.rank != process.pid.value; };
  if (!of_matches_ && !names_rank(trace_.process_of(event)) &&
      std::any_of(trace_.processes, trace_.processes + trace_.process_count, names_rank)) {
    fields += rank_ + std::to_string(trace_.process_of(event).rank);
  }
  for (const auto& [id, before] : attributes_) {
    if (value_of(event, id) == absent) add(before);
  }
  return fields;
}

int64_t RowFormat::value_of(EventId event, AttributeId id) const {
  return of_matches_ && id == attribute::peer ? trace_.peer(event) : trace_.recorded(event, id);
}

char* RowFormat::finish_row(EventId event, const Process& process, char* out) const {
  const auto add = [&](const std::string& before, bool present, int64_t number) {
    if (present || is_csv_) out = put(out, before);
    if (present) out = put(out, number);
  };
  out = put(out, class_fields_[trace_.class_id(event).value]);
  add(msg_, trace_.kind(event) != Kind::User, static_cast<int64_t>(first_of_hyperedge(event)) + 1);
  add(rank_, process.rank != process.pid.value || is_csv_ || of_matches_, process.rank);
  for (const auto& [id, before] : attributes_) {
    const int64_t value = value_of(event, id);
    add(before, value != absent, value);
  }
  return put(out, is_csv_ ? "\n" : "}\n");
}

/// Gives `msg`. A lone event needs one too, or its `peer` might pair it on reading.
EventNumber RowFormat::first_of_hyperedge(EventId event) const {
  const Linkage linkage = trace_.class_of(event).linkage;
  if (linkage == Linkage::Pair) return std::min(event, trace_.partner(event)).value;
  if (linkage == Linkage::None) return event.value;
  const GroupId group = trace_.group(event);
  for (const Side side : {Side::Sources, Side::Targets}) {
    if (Slot first{}; trace_.groups.first_slot(group, side, first))
      event = std::min(event, trace_.groups.member(first));
  }
  return event.value;
}

}  // namespace clew
