#include <fmt/format.h>

#include "cli/read_flags.hpp"
#include "cli/report/event_json.hpp"
#include "cli/report/event_text.hpp"
#include "cli/report/terminal.hpp"
#include "store/base/interrupt.hpp"
#include "store/formats/trace_io.hpp"

namespace clew::cli {
namespace {

struct EventsArguments {
  std::string trace;
  ReadOptions reading;
  std::optional<uint64_t> pid;
  std::optional<uint64_t> around;
  std::optional<uint64_t> context;
  std::optional<uint64_t> limit;
  bool json = false;
};

std::string event_json_line(const Trace& trace, const AttributesJson& attributes, EventId event) {
  constexpr uint32_t most_partners = 100;
  const TraceView& view = trace.view({column::links});
  std::string line = "{\"event\":";
  append_place(line, view.place(event));
  line += ",\"partners\":[";
  uint32_t partners = 0;
  view.for_each_other_end(event, [&](EventId other) {
    if (++partners > most_partners) return;
    if (partners > 1) line += ',';
    append_place(line, view.place(other));
  });
  line += fmt::format(R"(],"partner_count":{},"attrs":)", partners);
  attributes.append(line, event);
  return line + '}';
}

/// The indexes to list, from the first to below the second.
std::pair<uint64_t, uint64_t> indexes_to_list(const EventsArguments& arguments, const Process& process) {
  const uint64_t count = process.event_count;
  if (!arguments.around) return {0, count};
  const uint64_t centre = *arguments.around;
  const uint64_t context = std::min<uint64_t>(arguments.context.value_or(5), max_events);
  return {centre - std::min(centre, context), std::min(count, std::min(centre, count) + context + 1)};
}

void check_events_flags(const EventsArguments& arguments) {
  if (arguments.context && !arguments.around) throw InputError("--context needs --around");
}

int list_events(const EventsArguments& arguments, const Trace& trace) {
  if (arguments.pid && arguments.around) chosen_event(trace, *arguments.pid, *arguments.around);
  const AttributesJson attributes(trace);
  uint64_t left = arguments.limit.value_or(UINT64_MAX);
  for (const Process& process : chosen_processes(trace, arguments.pid)) {
    const auto [first, end] = indexes_to_list(arguments, process);
    for (uint64_t index = first; index < end && left != 0; ++index, --left) {
      throw_if_interrupted();
      const EventId event{static_cast<EventNumber>(process.first.value + index)};
      if (arguments.json) {
        fmt::print("{}\n", event_json_line(trace, attributes, event));
        continue;
      }
      const char* const mark = !arguments.around ? "" : index == arguments.around ? "> " : "  ";
      fmt::print("{}{}  {}\n", mark, place_text(trace.outline(), event), event_details(trace, event));
    }
  }
  return Done;
}

}  // namespace

Command events_command() {
  const auto arguments = std::make_shared<EventsArguments>();
  return {"events",
          "List events with their attributes and partners",
          "clew events run.clew --pid 3 --around 120",
          with_read_flags(
              {{"TRACE", trace_help, &arguments->trace, true},
               {"--pid", "Only this process", &arguments->pid, false, "P"},
               {"--around", "Only the event with this index, and its neighbours", &arguments->around, false, "I"},
               {"--context", "How many neighbours on each side (default: 5)", &arguments->context, false, "N"},
               {"--limit", "Stop after N events", &arguments->limit, false, "N"},
               {"--json", "Print one line of JSON an event", &arguments->json}},
              arguments->reading),
          [arguments] {
            check_events_flags(*arguments);
            return list_events(*arguments, load_trace(arguments->trace, arguments->reading));
          },
          [arguments](const SessionTrace& session) {
            check_events_flags(*arguments);
            return list_events(*arguments, session.trace);
          }};
}

}  // namespace clew::cli
