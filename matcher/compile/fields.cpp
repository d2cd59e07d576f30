#include "matcher/compile/fields.hpp"

#include <fmt/format.h>

#include "matcher/compile/spelling.hpp"

namespace clew::compile {
namespace {

constexpr std::pair<std::string_view, FieldSource> built_in[] = {
    {"pid", FieldSource::OwnPid},
    {"index", FieldSource::OwnIndex},
    {"spid", FieldSource::SenderPid},
    {"peer", FieldSource::Peer},
    {"rpid", FieldSource::ReceiverPid},
    {"fanout", FieldSource::Fanout},
    {"fanin", FieldSource::Fanin},
    {"rank", FieldSource::Rank},
    {"peer_rank", FieldSource::PeerRank},
    {"name", FieldSource::Name},
    {"op", FieldSource::Op},
    {"site", FieldSource::Site},
};

/// A recording sets these only where they hold, so a run without any is an answer, and no gap in the trace.
bool is_recorded_flag(std::string_view name) {
  constexpr std::string_view flags[] = {"any_source", "any_tag", "probed",   "truncated",
                                        "cancelled",  "failed",  "uncertain"};
  return std::ranges::count(flags, name) != 0;
}

bool no_event_has(const TraceData& data, Field field) {
  if (field.source != FieldSource::Recorded || data.event_count() == 0) return false;
  if (data.packed.empty()) return data.attributes[field.id].values.width == 0;
  return data.packed[column::of({field.id}).value].width == 0;
}

/// Empty unless the trace's source had values for a recorded attribute that the trace does not hold.
std::string left_out_of(const Trace& trace, const std::string& name) {
  if (std::ranges::find(derived_attributes, name) != derived_attributes.end()) return {};
  const std::string opening = field_omission(name, "");
  for (const auto& [reason, count] : trace.data().omissions) {
    if (!reason.starts_with(opening)) continue;
    return fmt::format("the trace left out the log's value ({} in all: {})", count, reason.substr(opening.size()));
  }
  return {};
}

}  // namespace

std::optional<Field> find_field(const Trace& trace, std::string_view name) {
  for (const auto& [known, source] : built_in) {
    if (name == known) return Field{source};
  }
  if (const auto id = trace.find_attribute(name)) return Field{FieldSource::Recorded, id->value};
  return std::nullopt;
}

std::vector<std::string> field_names(const Trace& trace) {
  std::vector<std::string> names;
  for (const auto& entry : built_in) names.emplace_back(entry.first);
  for (const AttributeColumn& attribute : trace.data().attributes) names.push_back(attribute.name);
  return names;
}

Field field_named(Context& context, const syntax::Name& name) {
  const std::string left_out = left_out_of(context.trace, name.text);
  if (const auto field = find_field(context.trace, name.text)) {
    if (!left_out.empty()) {
      context.warn(name.span, "this reads as -1 where " + left_out);
    } else if (no_event_has(context.trace.data(), *field) && !is_recorded_flag(name.text)) {
      context.warn(name.span, "no event of the trace has '" + name.text + "', so it is -1 on all", true);
    }
    return *field;
  }
  std::vector<std::string> known = field_names(context.trace);
  known.insert(known.begin(), {"NPROCS", "NRANKS"});
  context.refuse_unless_it_may_come(name.span,
                                    "the trace has no attribute '" + name.text + "'" +
                                        (left_out.empty() ? did_you_mean(name.text, known) : "; " + left_out));
  return {FieldSource::Recorded, static_cast<uint32_t>(context.trace.data().attributes.size())};
}

std::vector<Field> fields_named(Context& context, const std::vector<syntax::Name>& names) {
  std::vector<Field> fields;
  for (const syntax::Name& name : names) {
    const Field field = field_named(context, name);
    const auto same = [&](Field other) { return other.source == field.source && other.id == field.id; };
    if (std::none_of(fields.begin(), fields.end(), same)) fields.push_back(field);
  }
  return fields;
}

}  // namespace clew::compile
