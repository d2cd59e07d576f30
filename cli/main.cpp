// Reads the command line, runs one verb, and turns whatever went wrong into a message and an exit status.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cmath>
#include <csignal>
#include <cstring>

#include "cli/command.hpp"
#include "cli/error_report.hpp"
#include "cli/manual.hpp"
#include "cli/ranks.hpp"
#include "cli/report/terminal.hpp"
#include "store/base/error.hpp"
#include "store/base/gpu_probe.hpp"
#include "store/formats/whole_number.hpp"

namespace clew::cli {
namespace {

/// In the order of `--help`.
std::vector<Command> all_commands() {
  std::vector<Command> commands;
  commands.push_back(record_command());
  commands.push_back(info_command());
  commands.push_back(outline_command());
  commands.push_back(top_command());
  commands.push_back(events_command());
  commands.push_back(diagnose_command());
  commands.push_back(match_command());
  commands.push_back(check_command());
  commands.push_back(query_command());
  commands.push_back(view_command());
  commands.push_back(repl_command());
  commands.push_back(convert_command());
  commands.push_back(generate_command());
  return commands;
}

std::string version_text() {
  std::string text = "clew " CLEW_VERSION "\nengines: cpu";
#ifdef CLEW_CUDA
  const std::optional<std::string> obstacle = why_no_gpu();
  text += ", cuda" + (obstacle ? " (cannot run here: " + *obstacle + ")" : "");
#endif
  return wide_build ? text + "; a wide build" : text;
}

uint64_t parse_count(const std::string& flag, const std::string& text) {
  const std::optional<WholeNumber> number = parse_whole_number(text);
  if (number && !number->negative) return number->magnitude;
  throw CLI::ValidationError(fmt::format("{} takes a whole number, such as 100 or 1e8, not '{}'", flag, text));
}

double parse_amount(const std::string& flag, const std::string& text) {
  double amount = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
  if (error == std::errc() && end == text.data() + text.size() && std::isfinite(amount) && amount >= 0) return amount;
  throw CLI::ValidationError(fmt::format("{} takes a number from 0 up, such as 30 or 0.5, not '{}'", flag, text));
}

ByteCount parse_size(const std::string& flag, const std::string& text) {
  try {
    std::string bytes = text;
    if (!text.starts_with('-') && CLI::AsSizeValue(true)(bytes).empty()) return {parse_count(flag, bytes)};
  } catch (const CLI::ValidationError&) {  // NOLINT(bugprone-empty-catch): its message does not name the flag.
  }
  throw CLI::ValidationError(fmt::format("{} takes a whole size, such as 500MB or 8GiB, not '{}'", flag, text));
}

std::vector<uint64_t> parse_counts(const std::string& flag, const std::string& text) {
  std::vector<std::string> words;
  std::vector<uint64_t> counts;
  for (const std::string& word : boost::split(words, text, boost::is_any_of(","))) {
    const std::optional<WholeNumber> number = parse_whole_number(boost::trim_copy(word));
    if (!number || number->negative)
      throw CLI::ValidationError(
          fmt::format("{} takes numbers with commas between, such as 0,1, not '{}'", flag, text));
    counts.push_back(number->magnitude);
  }
  return counts;
}

/// Declares an option to the parser, by the type of its variable.
struct Declare {
  CLI::App& verb;
  const Option& option;

  CLI::Option* operator()(bool* target) const { return verb.add_flag(option.names, *target, option.help); }
  CLI::Option* operator()(std::vector<std::string>* target) const {
    const auto prepend = [target](const std::vector<std::string>& words) {
      target->insert(target->begin(), words.begin(), words.end());
    };
    return verb.add_option_function<std::vector<std::string>>(option.names, prepend, option.help);
  }
  CLI::Option* operator()(std::string* target) const { return text(target); }
  CLI::Option* operator()(std::optional<std::string>* target) const { return text(target); }
  CLI::Option* operator()(std::optional<uint64_t>* target) const { return number(target, parse_count); }
  CLI::Option* operator()(std::optional<double>* target) const { return number(target, parse_amount); }
  CLI::Option* operator()(std::optional<ByteCount>* target) const { return number(target, parse_size); }
  CLI::Option* operator()(std::vector<uint64_t>* target) const { return number(target, parse_counts); }

  template <class Target>
  CLI::Option* text(Target* target) const {
    return single([target](const std::string& word) { *target = word; });
  }

  template <class Target, class Parse>
  CLI::Option* number(Target* target, Parse parse) const {
    const std::string flag = option.names.substr(option.names.rfind(',') + 1);
    return single([=](const std::string& word) { *target = parse(flag, word); });
  }

  CLI::Option* single(const std::function<void(const std::string&)>& store) const {
    return verb.add_option_function<std::string>(option.names, store, option.help);
  }
};

void declare_options(CLI::App& verb, const Command& command) {
  for (const Option& option : command.options) {
    std::visit(Declare{verb, option}, option.target)->required(option.required)->type_name(option.placeholder);
  }
}

void declare(CLI::App& app, const Command& command) {
  CLI::App& verb = *app.add_subcommand(command.name, command.summary);
  verb.group("Commands")->footer("Example:\n  " + command.example);
  declare_options(verb, command);
}

/// Moves the words after `--` into the list that the verb takes, and returns how many words are left. The parser would
/// split a word such as "[a,b]", and a recorded program must get its arguments unchanged.
int take_verbatim_words(std::vector<Command>& commands, int argc, char** argv) {
  char** const end = argv + argc;
  char** const mark = std::find(argv + 1, end, std::string_view("--"));
  if (end - mark < 2) return argc;
  for (Command& command : commands) {
    for (Option& option : command.options) {
      auto* const list = std::get_if<std::vector<std::string>*>(&option.target);
      if (command.name != argv[1] || list == nullptr || option.names.starts_with('-')) continue;
      (*list)->assign(mark + 1, end);
      option.required = false;
      return static_cast<int>(mark - argv);
    }
  }
  return argc;
}

int run(int argc, char** argv) {
  std::vector<Command> commands = all_commands();
  argc = take_verbatim_words(commands, argc, argv);
  CLI::App app("Clew: a pattern-matching debugger for parallel programs.", "clew");
  app.set_version_flag("--version", version_text, "Print the version and the engines, and exit");
  const auto print_manual = [&] { throw CLI::CallForVersion(manual_page(commands, CLEW_VERSION), 0); };
  app.add_flag_callback("--man", print_manual, "Print the man page, and exit");
  app.require_subcommand(0, 1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  for (const Command& command : commands) declare(app, command);
  app.footer("'clew COMMAND --help' gives a command's options and an example.");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    const std::string verb = chosen.empty() ? "" : chosen.front()->get_name() + " ";
    const bool unknown = chosen.empty() && argc > 1 && argv[1][0] != '-';
    const std::string cause = unknown ? fmt::format("there is no command '{}'", argv[1]) : error.what();
    const bool lacks_mark = verb == "record " && error.get_exit_code() == static_cast<int>(CLI::ExitCodes::ExtrasError);
    throw InputError(fmt::format("{}{}\nSee 'clew {}--help'.", printable(cause),
                                 lacks_mark ? "; the program and its options follow --" : "", verb));
  }
  for (const Command& command : commands) {
    if (app.got_subcommand(command.name)) return command.run();
  }
  std::fputs(app.help().c_str(), stderr);
  return BadInput;
}

int run_and_report(int argc, char** argv) {
  drop_colours_under_launcher();
  try {
    return run(argc, argv);
  } catch (const std::exception&) {
    return report_exception();
  }
}

}  // namespace

bool read_options(const Command& command, const std::string& words) {
  CLI::App verb(command.summary, command.name);
  declare_options(verb, command);
  try {
    verb.parse(words);
    return true;
  } catch (const CLI::Success& request) {
    verb.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see 'help {}'", printable(error.what()), command.name));
  }
}

}  // namespace clew::cli

int main(int argc, char** argv) {
  using namespace clew::cli;
  std::signal(SIGPIPE, SIG_DFL);  // `clew ... | head` ends quietly, whatever the parent had set.
  // Passing `ulimit -f` is then a failed write. Unlike SIG_IGN, a handler is not inherited by a recorded program.
  std::signal(SIGXFSZ, [](int) {});
  const int status = run_and_report(argc, argv);
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
  return report_error(GaveUp, std::string("cannot write to standard output: ") + std::strerror(errno));
}
