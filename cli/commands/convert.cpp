#include <fmt/format.h>

#include "cli/read_flags.hpp"
#include "cli/report/terminal.hpp"
#include "store/formats/export/window.hpp"
#include "store/formats/format_table.hpp"
#include "store/formats/plain_text.hpp"
#include "store/formats/trace_io.hpp"
#include "store/formats/whole_number.hpp"

namespace clew::cli {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t default_radius = 5;

struct ConvertArguments {
  std::vector<std::string> inputs;
  std::string output;
  std::string engine = "auto";
  std::optional<std::string> around;
  std::optional<uint64_t> radius;
  ReadOptions reading;
};

/// A log may be the only copy of the fields that a trace cannot hold, and a damaged file of what is not salvaged.
void refuse_lossy_overwrite(const Trace& trace, const std::vector<fs::path>& inputs,
                            const ConvertArguments& arguments) {
  const fs::path output = arguments.output;
  const std::vector<Omission>& omissions = trace.data().omissions;
  const FormatId format = find_format(output)->id;
  if (format == FormatId::Clew && !arguments.reading.salvage) return;
  if (omissions.empty() && format != FormatId::Chrome) return;
  for (const fs::path& input : inputs) {
    if (std::error_code missing; fs::equivalent(input, output, missing)) {
      throw InputError(
          fmt::format("{} is an input too, and the trace leaves some of it out ({}); write to another file",
                      output.string(), omissions.empty() ? "its layout" : omissions.front().reason));
    }
  }
}

/// "3,120", also in the brackets in which reports show it.
Place parse_place(const std::string& text) {
  std::string_view rest = trimmed(text);
  if (rest.starts_with('[') && rest.ends_with(']')) rest = rest.substr(1, rest.size() - 2);
  const size_t comma = std::min(rest.find(','), rest.size());
  const std::optional<WholeNumber> pid = parse_whole_number(trimmed(rest.substr(0, comma)));
  const std::optional<WholeNumber> index = parse_whole_number(trimmed(rest.substr(std::min(comma + 1, rest.size()))));
  if (!pid || !index || !pid->as_signed() || index->negative) {
    throw InputError(fmt::format("--around takes an event as PID,INDEX, such as 3,120, not '{}'", text));
  }
  return {{*pid->as_signed()}, index->magnitude};
}

/// With no `centre`, the window is the whole trace.
void save_window(const Trace& trace, std::optional<Place> centre, const ConvertArguments& arguments) {
  std::vector<EventId> events;
  if (centre) {
    const std::optional<EventId> event = trace.find(*centre);
    if (!event) throw InputError(fmt::format("the trace has no event [{}, {}]", centre->pid.value, centre->index));
    events = events_around(trace.view(), *event, arguments.radius.value_or(default_radius));
  } else {
    // One more than the limit is enough to be refused.
    while (events.size() < std::min<size_t>(trace.event_count(), max_dot_events + 1)) {
      events.push_back({static_cast<EventNumber>(events.size())});
    }
  }
  OutputStream out(arguments.output);
  window_format(arguments.output).write_window(trace, events, out);
  out.commit();
}

int convert(const ConvertArguments& arguments) {
  if (arguments.radius && !arguments.around) throw InputError("--radius needs --around");
  const std::optional<Place> centre = arguments.around ? std::optional(parse_place(*arguments.around)) : std::nullopt;
  const Format* const format = find_format(arguments.output);
  const bool as_window = centre || (format != nullptr && format->id == FormatId::Dot);
  (as_window ? window_format : output_format)(arguments.output);
  OutputFile::check(arguments.output);
  const std::vector<fs::path> inputs(arguments.inputs.begin(), arguments.inputs.end());
  ReadOptions reading = arguments.reading;
  reading.processor = processor_named(arguments.engine);
  const Trace trace = load_traces(inputs, reading);
  refuse_lossy_overwrite(trace, inputs, arguments);
  if (as_window) {
    save_window(trace, centre, arguments);
  } else {
    save_trace(trace, arguments.output, reading.processor.value_or(Processor::Cpu));
  }
  if (!trace.data().omissions.empty()) {
    warn(fmt::format("the trace leaves out some of what its source held; 'clew info {}' says what",
                     printable(format->holds_window() ? arguments.inputs.front() : arguments.output)));
  }
  return Done;
}

}  // namespace

Command convert_command() {
  const auto arguments = std::make_shared<ConvertArguments>();
  return {"convert",
          "Convert a trace to .clew, .jsonl, .csv, .json (Perfetto) or .dot, or join several logs into one trace",
          "clew convert rank0.jsonl rank1.jsonl -o run.clew",
          with_read_flags(
              {{"IN", "A .clew, .jsonl, .csv, .json, .otf2, .sqlite or .log file, also gzipped, or several of one run",
                &arguments->inputs, true},
               {"-o,--output", "The file to write; its ending chooses the format", &arguments->output, true, "OUT"},
               {"--around", "For .dot and .json: write only the events near this one", &arguments->around, false,
                "PID,INDEX"},
               {"--radius",
                fmt::format("How many steps along processes and messages are near (default {})", default_radius),
                &arguments->radius, false, "N"},
               {"--salvage", "Keep what is whole of a .clew file that is damaged or cut", &arguments->reading.salvage},
               {"--engine", "Which merges and packs the events: auto, cpu or cuda. The file is the same",
                &arguments->engine, false, "NAME"}},
              arguments->reading),
          [arguments] { return convert(*arguments); }};
}

}  // namespace clew::cli
