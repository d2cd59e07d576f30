// The members of Explorer that are about single events.

#include <fmt/format.h>

#include <fstream>

#include "cli/repl/explorer.hpp"
#include "cli/report/diagram.hpp"
#include "cli/report/event_text.hpp"
#include "cli/report/terminal.hpp"
#include "store/formats/plain_text.hpp"
#include "store/formats/whole_number.hpp"
#include "store/trace/notes.hpp"

namespace clew::cli::repl {
namespace {

/// The line that "solver.c:88" names, if that file is at hand.
std::optional<std::string> line_at_site(const std::string& site) {
  constexpr uintmax_t largest_file = uintmax_t{1} << 26;
  constexpr size_t longest_line = 200;
  const size_t colon = site.rfind(':');
  if (colon == std::string::npos) return std::nullopt;
  const std::string path = site.substr(0, colon);
  const std::optional<WholeNumber> number = parse_whole_number(site.substr(colon + 1));
  std::error_code unreadable;
  const uintmax_t size = std::filesystem::file_size(path, unreadable);
  if (!number || unreadable || size == 0 || size > largest_file) return std::nullopt;
  std::ifstream file(path);
  std::string line;
  for (uint64_t read = 0; read < number->magnitude; ++read) {
    if (!std::getline(file, line)) return std::nullopt;
  }
  const std::string_view code = trimmed(line).substr(0, longest_line);
  return code.empty() ? std::nullopt : std::optional(std::string(code));
}

std::string call_site_text(const Trace& trace, EventId event) {
  const std::string& site = trace.text(trace.class_of(event).site);
  const auto function = trace.notes().site_functions.find(site);
  const std::string within = function == trace.notes().site_functions.end() ? "" : " in " + printable(function->second);
  const std::optional<std::string> line = line_at_site(site);
  if (within.empty() && !line) return {};
  return fmt::format("  called{} at {}{}\n", within, printable(site), line ? ":  " + printable(*line) : "");
}

}  // namespace

std::vector<EventId> events_named(const Trace& trace, std::string_view text, std::optional<EventId> current) {
  constexpr std::string_view separators = " \t,[]()";
  const auto malformed = [text] {
    return InputError(
        fmt::format("an event is written [PID, INDEX], or . for the current one, not '{}'{}", text,
                    std::ranges::any_of(text, [](unsigned char letter) { return std::isalpha(letter) != 0; })
                        ? "; for nodes, write 'with MATCH foreach NODE where ...;'"
                        : ""));
  };
  std::vector<EventId> events;
  std::vector<uint64_t> numbers;
  for (size_t at = text.find_first_not_of(separators); at < text.size(); at = text.find_first_not_of(separators, at)) {
    const std::string_view word = text.substr(at, text.find_first_of(separators, at) - at);
    at += word.size();
    if (word == "." && numbers.empty()) {
      if (!current) throw InputError("there is no current event; 'show [PID, INDEX]' chooses one");
      events.push_back(*current);
      continue;
    }
    const std::optional<WholeNumber> number = parse_whole_number(word);
    if (!number || number->negative) throw malformed();
    numbers.push_back(number->magnitude);
    if (numbers.size() < 2) continue;
    events.push_back(chosen_event(trace, numbers[0], numbers[1]));
    numbers.clear();
  }
  if (!numbers.empty()) throw malformed();
  return events;
}

EventId Explorer::here() const { return events_named(trace_, ".", current_).front(); }

void Explorer::show(EventId event) {
  current_ = event;
  const TraceView& view = trace_.outline();
  fmt::print("{} {}\n{}", Palette(stdout).bold(place_text(view, event)), event_details(trace_, event),
             call_site_text(trace_, event));
  const auto& names = trace_.notes().process_names;
  if (const auto name = names.find(view.place(event).pid.value); name != names.end()) {
    fmt::print("  on {}\n", printable(name->second));
  }
  fmt::print("{}", neighbourhood(trace_, {{event, "here"}}, "  "));
}

void Explorer::step(int64_t distance) {
  const TraceView& view = trace_.outline();
  const EventId from = here();
  const int64_t room = distance < 0 ? view.predecessor_count(from) : view.process_end(from) - from.value - 1;
  if (std::abs(distance) > room) {
    throw InputError(fmt::format("{} has {} {} it on its process", place_text(view, from), counted(room, "event"),
                                 distance < 0 ? "before" : "after"));
  }
  show({static_cast<EventNumber>(from.value + distance)});
}

void Explorer::step_to_partner(std::optional<uint64_t> number) {
  constexpr size_t most_listed = 10;
  const TraceView& view = trace_.view({column::links});
  const EventId from = here();
  const std::string place = place_text(view, from);
  std::vector<EventId> partners;
  view.for_each_other_end(from, [&](EventId other) { partners.push_back(other); });
  if (partners.empty()) throw InputError(fmt::format("{} has no partner: {}", place, event_summary(trace_, from)));
  if (number > partners.size()) throw InputError(fmt::format("{} has {}", place, counted(partners.size(), "partner")));
  if (number || partners.size() == 1) return show(partners[number.value_or(1) - 1]);

  fmt::print("{} has {}; 'partner N' steps to one\n", place, counted(partners.size(), "partner"));
  for (size_t i = 0; i < std::min(partners.size(), most_listed); ++i) {
    fmt::print("{:>3}  {}\n", i + 1, placed_summary(trace_, partners[i]));
  }
  if (partners.size() > most_listed) fmt::print("     and {} more\n", grouped(partners.size() - most_listed));
}

void Explorer::draw_surroundings() const {
  constexpr uint32_t reach = 3;
  const TraceView& view = trace_.outline();
  const EventId centre = here();
  std::vector<EventId> events;
  const EventNumber end = std::min(centre.value + reach + 1, view.process_end(centre));
  for (EventNumber event = centre.value - std::min(reach, view.predecessor_count(centre)); event < end; ++event) {
    events.push_back({event});
  }
  fmt::print("{}", diagram_text(trace_, events.front(), events));
}

}  // namespace clew::cli::repl
