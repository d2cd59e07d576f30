#include "store/formats/table/row_batch.hpp"

#include <fmt/format.h>

#include <charconv>

#include "store/base/error.hpp"
#include "store/formats/json_text.hpp"
#include "store/formats/plain_text.hpp"
#include "store/formats/whole_number.hpp"

namespace clew {
namespace {

/// An address may use all 64 bits, and be written as %p prints it.
std::optional<int64_t> address_of(const JsonField& field) {
  if (field.value.starts_with("0x")) {
    uint64_t address = 0;
    const auto [end, error] = std::from_chars(field.value.begin() + 2, field.value.end(), address, 16);
    if (error == std::errc() && end == field.value.end()) return address;
  }
  const std::optional<WholeNumber> number = parse_whole_number(field.value);
  return number && !number->negative ? static_cast<int64_t>(number->magnitude) : field.integer();
}

Kind kind_of(const JsonField& field) {
  static constexpr std::pair<std::string_view, Kind> spellings[] = {
      {"w", Kind::Send},          {"r", Kind::Receive},           {"m", Kind::Multicast},
      {"u", Kind::User},          {"send", Kind::Send},           {"recv", Kind::Receive},
      {"receive", Kind::Receive}, {"multicast", Kind::Multicast}, {"user", Kind::User}};
  for (const auto& [spelling, kind] : spellings) {
    if (equals_ignoring_case(field.value, spelling)) return kind;
  }
  field.refuse("W, R, M, U, send, recv, receive, multicast or user");
}

bool is_trace_wide(const JsonField& field) { return field.type == JsonType::Object && field.name == trace_wide_field; }

}  // namespace

Pid pid_of(const JsonField& field) {
  const std::optional<int64_t> pid = field.integer();
  if (!pid || *pid < 0) field.refuse("a whole number from 0 to 2^63 - 1");
  return {*pid};
}

void RowBatch::add(std::span<const JsonField> line_fields, uint32_t line_number) {
  for (const JsonField& field : line_fields) {
    if (!is_trace_wide(field)) continue;
    trace_wide_.push_back({rows_.size(), line_number, std::string(field.value)});
    if (line_fields.size() == 1) return;
  }
  const Line line = sort_fields(line_fields);
  if (line[Role::PidField] == nullptr) throw InputError(R"(the event has no "pid")");
  if (line[Role::KindField] == nullptr) throw InputError(R"(the event has no "kind")");
  Row row{pid_of(*line[Role::PidField]), kind_of(*line[Role::KindField])};
  row.line = line_number;
  row.name = name_of(line);
  row.op = text_of(line[Role::OpField]);
  row.site = text_of(line[Role::SiteField]);
  if (const JsonField* const rank = line[Role::RankField]) {
    row.rank = rank->integer();
    if (!row.rank) omit(*rank);
  }
  for (uint32_t id = 0; id < line.standard.size(); ++id) {
    if (line.standard[id] != nullptr) add_standard({id}, *line.standard[id]);
  }
  row.values_end = values_.size();

  const JsonField* const msg = line[Role::MsgField];
  if (row.kind == Kind::User) {
    if (msg != nullptr) omit(*msg, "on a user event");
  } else if (msg != nullptr) {
    join(row, line);
  } else if (line[attribute::peer] != nullptr) {
    enqueue(row, line);
  }
  rows_.push_back(row);
}

RowBatch::FieldUse& RowBatch::use_at(size_t position, std::string_view name) {
  if (position >= uses_by_position_.size()) uses_by_position_.resize(position + 1);
  FieldUse*& use = uses_by_position_[position];
  if (use != nullptr && same_text(use->name, name)) return *use;
  const Word word = fields_.add(name);
  for (Word next{static_cast<uint32_t>(uses_.size())}; next <= word; ++next.value) {
    uses_.push_back({fields_[next], next, meaning_of(fields_[next])});
  }
  return *(use = &uses_[word.value]);
}

void RowBatch::omit(const JsonField& field) {
  switch (field.type) {
    case JsonType::Number: return omit(field, "not a whole number of 64 bits");
    case JsonType::Text: return omit(field, "text");
    case JsonType::Boolean: return omit(field, "true or false");
    default: return omit(field, "a nested value");
  }
}

/// Also adds the values of the user's attributes.
RowBatch::Line RowBatch::sort_fields(std::span<const JsonField> line_fields) {
  Line line;
  ++row_count_;
  for (size_t position = 0; position < line_fields.size(); ++position) {
    const JsonField& field = line_fields[position];
    if (field.type == JsonType::Null || field.value.empty() || is_trace_wide(field)) continue;
    FieldUse& use = use_at(position, field.name);
    const auto [role, attribute] = use.meaning;
    bool repeated = std::exchange(use.last_row, row_count_) == row_count_;
    if (role == Role::User) {
      if (const std::optional<int64_t> value = field.type == JsonType::Number ? field.integer() : std::nullopt) {
        values_.push_back({static_cast<uint32_t>(standard_attributes.size()) + use.word.value, *value});
      } else {
        omit(field);
      }
    } else if (role == Role::Derived) {
      omit(field, "it follows from the trace");
      if (equals_ignoring_case(field.name, "fanin")) line.fanin = &field;
      if (equals_ignoring_case(field.name, "fanout")) line.fanout = &field;
    } else {
      auto& slot = role == Role::Standard ? line.standard[attribute.value] : line.roles[static_cast<size_t>(role)];
      repeated = std::exchange(slot, &field) != nullptr;
    }
    if (repeated) throw InputError(fmt::format("the event gives {} twice", json_text(field.name)));
  }
  return line;
}

void RowBatch::add_standard(AttributeId id, const JsonField& field) {
  if (const std::optional<int64_t> value = id == attribute::buf ? address_of(field) : field.integer()) {
    values_.push_back({id.value, *value});
  } else if (id != attribute::tag || field.type != JsonType::Text) {
    omit(field);
  }
}

Word RowBatch::text_of(const JsonField* field) {
  if (field == nullptr) return {};
  if (field->is_scalar()) return texts_.add(field->value);
  omit(*field);
  return {};
}

Word RowBatch::name_of(const Line& line) {
  const Word name = text_of(line[Role::NameField]);
  const JsonField* const tag = line[attribute::tag];
  if (tag == nullptr || tag->type != JsonType::Text) return name;
  if (name == Word{}) return texts_.add(tag->value);
  if (tag->value != line[Role::NameField]->value && !tag->integer()) omit(*tag, "text beside a different name");
  return name;
}

void RowBatch::join(Row& row, const Line& line) {
  const JsonField& msg = *line[Role::MsgField];
  if (!msg.is_scalar()) msg.refuse("a number or text");
  const std::optional<WholeNumber> number = msg.type == JsonType::Number ? parse_whole_number(msg.value) : std::nullopt;
  if (number && !number->negative) {
    row.pairing = Pairing::ByNumber;
    row.message = number->magnitude;
  } else {
    row.pairing = Pairing::ByText;
    row.message = message_texts_.size();
    message_texts_.push_back(number ? fmt::format("-{}", number->magnitude) : std::string(msg.value));
  }

  const auto number_in = [](const JsonField* field) {
    return field != nullptr ? field->integer().value_or(absent) : absent;
  };
  const bool names_sender = row.kind == Kind::Receive && number_in(line[attribute::peer]) >= 0;
  const int64_t sources = line.fanin != nullptr ? number_in(line.fanin) : names_sender ? 1 : absent;
  for (const auto& [side, count] : {std::pair(Side::Sources, sources), {Side::Targets, number_in(line.fanout)}}) {
    if (count > 0 && count <= max_narrow_events) row.promised[static_cast<size_t>(side)] = count;
  }
}

void RowBatch::enqueue(Row& row, const Line& line) {
  const std::optional<int64_t> peer = line[attribute::peer]->integer();
  if (!peer) line[attribute::peer]->refuse("the pid of the other end");
  if (*peer < 0) return;
  Channel channel{row.pid, {*peer}, absent, absent};
  if (!is_send(row.kind)) std::swap(channel.sender, channel.receiver);

  // A comm or a tag that is no number still keeps its messages apart from the others.
  std::string spelling;
  for (const auto& [id, number] :
       {std::pair(attribute::comm, &channel.comm), std::pair(attribute::tag, &channel.tag)}) {
    const JsonField* const field = line[id];
    if (field == nullptr) continue;
    const bool text_tag = id == attribute::tag && field->type == JsonType::Text;
    if (const std::optional<int64_t> value = text_tag ? std::nullopt : field->integer()) {
      *number = *value;
    } else {
      // No text that was read holds the byte 0xff, which is not UTF-8.
      spelling.append(1, '\xff').append(1, id == attribute::tag ? 't' : 'c').append(field->value);
    }
  }
  row.pairing = Pairing::ByChannel;
  row.message = channels_.size();
  channels_.emplace_back(channel, spelling.empty() ? Word{} : texts_.add(spelling));
}

void RowBatch::clear() {
  rows_.clear();
  values_.clear();
  message_texts_.clear();
  channels_.clear();
  trace_wide_.clear();
  omitted_.clear();
  if (texts_.size() <= most_kept_words) return;
  texts_ = {};
  text_ids_ = {};
}

}  // namespace clew
