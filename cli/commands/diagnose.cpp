#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <cstring>
#include <fstream>

#include "cli/ranks.hpp"
#include "cli/report/diagnosis.hpp"
#include "cli/report/terminal.hpp"
#include "grammar/characters.hpp"
#include "store/formats/trace_io.hpp"

namespace clew::cli {
namespace {

struct DiagnoseArguments {
  QueryArguments query;
  std::vector<std::string> ignored;
  std::optional<std::string> ignore_file;
  DiagnosisOptions options;
};

void read_silences(const std::string& path, std::vector<diagnose::Silence>& silences) {
  std::ifstream file(path);
  size_t number = 0;
  for (std::string line; std::getline(file, line);) {
    if (++number == 1) grammar::drop_byte_order_mark(line);
    line.erase(std::min(line.find('#'), line.size()));
    boost::trim(line);
    try {
      if (!line.empty()) silences.emplace_back(line);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", path, number, error.what()));
    }
  }
  if (!file.is_open() || file.bad()) throw InputError(fmt::format("{}: {}", path, std::strerror(errno)));
}

void gather_silences(DiagnoseArguments& arguments) {
  for (const std::string& text : arguments.ignored) arguments.options.silences.emplace_back(text);
  if (arguments.ignore_file) read_silences(*arguments.ignore_file, arguments.options.silences);
}

int run_diagnose(const DiagnoseArguments& arguments, const Trace& trace) {
  if (trace.event_count() == 0 && trace.data().complete) warn("the trace has no events, so there is nothing to find");
  if (!trace.data().complete)
    warn("the trace is incomplete, so a message may lack an end for that reason; 'clew info' says more");
  return print_diagnosis(trace, arguments.options, arguments.query.leader) ? ExpectationFailed : Done;
}

}  // namespace

Command diagnose_command() {
  const auto arguments = std::make_shared<DiagnoseArguments>();
  return {
      "diagnose",
      "Find deadlocks, lost messages, mismatches and races, without any pattern",
      "clew diagnose run.clew --ignore wildcard-race@server.c:40",
      with_read_flags({{"TRACE", trace_help, &arguments->query.trace, true},
                       {"--json", "Print one line of JSON a finding", &arguments->options.json},
                       {"--ignore", "Hide a rule's findings, or those at a site or in a function; * is any text",
                        &arguments->ignored, false, "RULE[@SITE]"},
                       {"--ignore-file", "The same for each line of a file", &arguments->ignore_file, false, "FILE"},
                       {"--limit", "Show N findings of each rule (default: 3, and all with --json)",
                        &arguments->options.limit, false, "N"},
                       {"--threads", "Use at most N threads of the CPU", &arguments->query.threads, false, "N"},
                       alone_option(arguments->query)},
                      arguments->query.reading),
      [arguments] {
        return run_on_ranks(arguments->query, [&] {
          engine_options(arguments->query);
          gather_silences(*arguments);
          return run_diagnose(*arguments, load_trace(arguments->query.trace, arguments->query.reading));
        });
      },
      [arguments](const SessionTrace& session) {
        gather_silences(*arguments);
        return run_diagnose(*arguments, session.trace);
      }};
}

}  // namespace clew::cli
