#include "cli/report/event_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iomanip>
#include <map>
#include <sstream>

#include "cli/report/terminal.hpp"
#include "store/trace/block_view.hpp"
#include "store/trace/notes.hpp"

namespace clew::cli {
namespace {

std::string as_suffix(const std::string& text) {
  const auto plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (std::all_of(text.begin(), text.end(), plain)) return text;
  std::ostringstream quoted;
  quoted << std::quoted(text);
  return printable(quoted.str());
}

std::string other_end(const Trace& whole, EventId event) {
  const BlockView trace(whole);
  const Kind kind = trace.kind(event);
  const char* const direction = is_send(kind) ? "to" : "from";
  const int64_t count = trace.hyperedge_size(event, opposite(side_of(kind)));
  if (count > 1) return fmt::format(" {} {} {}", direction, grouped(count), is_send(kind) ? "receivers" : "senders");
  std::string text;
  trace.for_each_other_end(
      event, [&](EventId other) { text = fmt::format(" {} {}", direction, place_text(whole.outline(), other)); });
  if (count != 0) return text;
  if (const int64_t peer = whole.value(column::peers, event); peer != absent) {
    text = fmt::format(" {} process {}", direction, peer);
  }
  if (trace.doubts(event).has(Doubt::EndLeftWindow)) return text + ", whose other end is not in the window";
  if (trace.doubts(event).has(Doubt::OtherEnds))
    return text + (is_send(kind) ? ", not received so far" : ", with no send so far");
  return text + (is_send(kind) ? ", never received" : ", with no recorded send");
}

}  // namespace

std::string event_atom(const Trace& trace, EventId event) {
  const EventClass& type = trace.class_of(event);
  const char letter = letter_of(type.kind);
  const TextId suffix = type.name.value != 0 ? type.name : type.op;
  if (suffix.value != 0) return fmt::format("{}_{}", letter, as_suffix(trace.text(suffix)));
  const int64_t tag = trace.value(column::of(attribute::tag), event);
  return tag >= 0 ? fmt::format("{}_{}", letter, tag) : fmt::format("{}", letter);
}

std::string event_summary(const Trace& trace, EventId event) {
  constexpr size_t most_user_attributes = 4;
  constexpr std::array details{"any_tag", "capacity", "datatype"};  // The recorder gives these to most messages.
  const auto recorded = [&](AttributeId id) { return trace.value(column::of(id), event); };
  const EventClass& type = trace.class_of(event);
  std::string text = event_atom(trace, event) + other_end(trace, event);
  const int64_t tag = recorded(attribute::tag);
  if (tag != absent && (type.name.value != 0 || type.op.value != 0 || tag < 0)) text += fmt::format(", tag {}", tag);
  if (const int64_t bytes = recorded(attribute::bytes); bytes != absent) text += fmt::format(", {} bytes", bytes);
  size_t shown = 0;
  const std::vector<AttributeColumn>& attributes = trace.data().attributes;
  for (uint32_t id = standard_attributes.size(); id < attributes.size() && shown < most_user_attributes; ++id) {
    const int64_t value = recorded({id});
    if (value == absent || std::ranges::find(details, attributes[id].name) != details.end()) continue;
    text += fmt::format(", {} {}", printable(attributes[id].name), attribute_text(trace, attributes[id].name, value));
    ++shown;
  }
  if (type.site.value != 0) text += ", at " + printable(trace.text(type.site));
  return text;
}

std::string event_details(const Trace& trace, EventId event) {
  const EventClass& type = trace.class_of(event);
  std::string text = event_atom(trace, event) + other_end(trace, event);
  if (type.name.value != 0 && type.op.value != 0) text += ", op " + printable(trace.text(type.op));
  const std::vector<AttributeColumn>& attributes = trace.data().attributes;
  for (AttributeId id{0}; id.value < attributes.size(); ++id.value) {
    const int64_t value = trace.value(column::of(id), event);
    if (value == absent || (id == attribute::peer && type.kind != Kind::User)) continue;
    const std::string& name = attributes[id.value].name;
    text += fmt::format(", {} {}", printable(name), attribute_text(trace, name, value));
  }
  if (type.site.value != 0) text += ", at " + printable(trace.text(type.site));
  return text;
}

std::string placed_summary(const Trace& trace, EventId event) {
  return place_text(trace.outline(), event) + ' ' + event_summary(trace, event);
}

std::string attribute_text(const Trace& trace, const std::string& attribute, int64_t value) {
  if (const auto names = trace.notes().value_names.find(attribute); names != trace.notes().value_names.end()) {
    if (const auto name = names->second.find(value); name != names->second.end()) {
      return fmt::format("{} ({})", value, printable(name->second));
    }
  }
  constexpr std::array addresses{"buf", "src", "buf2", "buf3", "buf4"};
  return value > 0 && std::ranges::find(addresses, attribute) != addresses.end() ? fmt::format("{:#x}", value)
                                                                                 : std::to_string(value);
}

std::string neighbourhood(const Trace& trace, std::vector<MarkedEvent> marks, std::string_view indent) {
  constexpr uint32_t reach = 2;
  const TraceView& view = trace.outline();
  std::map<EventId, std::string> remarks;
  for (MarkedEvent& mark : marks) {
    const EventNumber first = mark.event.value - std::min(reach, view.predecessor_count(mark.event));
    const EventNumber end = std::min(mark.event.value + reach + 1, view.process_end(mark.event));
    for (EventNumber event = first; event < end; ++event) remarks.try_emplace({event});
    std::string& remark = remarks[mark.event];
    remark += (remark.empty() ? "" : "; ") + std::move(mark.remark);
  }

  std::string text;
  std::optional<EventId> previous;
  for (const auto& [event, remark] : remarks) {
    if (!previous || view.process_index(*previous) != view.process_index(event)) {
      text += fmt::format("{}process {}:\n", indent, view.place(event).pid.value);
    } else if (const EventNumber gap = event.value - previous->value - 1; gap != 0) {
      text += fmt::format("{}  {:>6}  ({} more)\n", indent, "...", grouped(gap));
    }
    text += fmt::format("{}{} {:>6}  {}{}\n", indent, remark.empty() ? ' ' : '>', view.place(event).index,
                        event_summary(trace, event), remark.empty() ? "" : "   <- " + remark);
    previous = event;
  }
  return text;
}

}  // namespace clew::cli
