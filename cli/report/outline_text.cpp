#include "cli/report/outline_text.hpp"

#include <fmt/format.h>

#include "cli/report/pid_text.hpp"
#include "cli/report/terminal.hpp"
#include "grammar/parse.hpp"
#include "store/trace/notes.hpp"

namespace clew::cli {
namespace {

using survey::Step;

/// Fills lines with steps. A loop that repeats has lines of its own.
class CourseWriter {
 public:
  explicit CourseWriter(const survey::Words& words) : words_(words) {}

  std::string write(const std::vector<Step>& steps) && {
    add_steps(steps, 1);
    end_line();
    return std::move(text_);
  }

 private:
  static constexpr size_t line_width = 100;

  std::string one_line(const Step& step) const {
    if (step.body.empty()) return printable(words_.all()[step.word.value].name) + count_text(step);
    std::string body;
    for (const Step& part : step.body) body += (body.empty() ? "" : " ") + one_line(part);
    return step.most == 1 ? body : '(' + body + ')' + count_text(step);
  }

  void add(const std::string& text, size_t depth) {
    if (line_.size() + 1 + text.size() > line_width) end_line();
    line_ += line_.empty() ? std::string(2 * depth, ' ') + text : ' ' + text;
  }

  void end_line() {
    if (!line_.empty()) text_ += std::exchange(line_, {}) + '\n';
  }

  void add_steps(const std::vector<Step>& steps, size_t depth) {
    for (const Step& step : steps) {
      if (step.body.empty()) {
        add(one_line(step), depth);
      } else if (step.most == 1) {
        add_steps(step.body, depth);
      } else {
        add_loop(step, depth);
      }
    }
  }

  void add_loop(const Step& loop, size_t depth) {
    end_line();
    if (const std::string text = one_line(loop); 2 * depth + text.size() <= line_width) {
      add(text, depth);
    } else {
      line_ = std::string(2 * depth, ' ') + '(';
      add_steps(loop.body, depth + 1);
      end_line();
      add(')' + count_text(loop), depth);
    }
    end_line();
  }

  const survey::Words& words_;
  std::string text_;
  std::string line_;
};

std::string behaviour_title(const Trace& trace, const survey::Behaviour& behaviour) {
  const std::string events = behaviour.fewest_events == behaviour.most_events
                                 ? counted(behaviour.most_events, "event")
                                 : grouped(behaviour.fewest_events) + " to " + counted(behaviour.most_events, "event");
  if (behaviour.pids.size() > 1) return fmt::format("processes {}: {} each", pid_ranges(behaviour.pids), events);
  const int64_t pid = behaviour.pids.front().value;
  const auto name = trace.notes().process_names.find(pid);
  return fmt::format("process {}{}: {}", pid,
                     name == trace.notes().process_names.end() ? "" : " (" + printable(name->second) + ")", events);
}

}  // namespace

std::string behaviour_text(const Trace& trace, const survey::Words& words, const survey::Behaviour& behaviour) {
  const Palette palette(stdout);
  std::string text = palette.bold("// " + behaviour_title(trace, behaviour)) + '\n' +
                     CourseWriter(words).write(behaviour.course.steps);
  if (const uint64_t more = behaviour.course.words_left; more != 0) {
    text += palette.dim(fmt::format("  // and {} more; --limit N shows N steps", counted(more, "event"))) + '\n';
  }
  return text;
}

std::string names_text(const Trace& trace) {
  const survey::Words functions(trace, survey::Detail::Function);
  const survey::Words sites(trace, survey::Detail::Site);
  std::string text =
      "// Names for the call sites. After the program changes, write them anew with 'clew outline --names'.\n";
  const auto define = [&](const survey::Word& word) {
    text += fmt::format("event {} = {};\n", word.name, word.definition);
  };
  auto site = sites.all().begin();
  bool any = false;
  for (const survey::Word& function : functions.all()) {
    if (function.definition.empty()) continue;
    any = true;
    text += fmt::format("\n// {}\n", printable(function.function));
    define(function);
    while (site->definition.empty()) ++site;
    for (; site != sites.all().end() && !site->definition.empty() && site->function == function.function; ++site) {
      define(*site);
    }
  }
  if (!any) warn("the trace has no call sites, so there is nothing to name; 'clew info' lists its tags and names");
  if (text.size() > max_pattern_bytes)
    warn(fmt::format("a pattern has at most {} bytes, so keep only the names that you need", max_pattern_bytes));
  return text;
}

}  // namespace clew::cli
