// What every verb shares. Each file in commands/ defines one of the functions at the end.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "store/base/bitmap.hpp"

namespace clew {
class Trace;
}

namespace clew::cli {

enum ExitStatus : int { Done = 0, ExpectationFailed = 1, BadInput = 2, GaveUp = 3 };

struct ByteCount {
  uint64_t bytes;
};

/// A flag ("-o,--output") or a positional argument ("TRACE"), and the variable that it fills.
struct Option {
  std::string names;
  std::string help;
  std::variant<bool*, std::string*, std::optional<std::string>*, std::optional<uint64_t>*, std::optional<double>*,
               std::optional<ByteCount>*, std::vector<uint64_t>*, std::vector<std::string>*>
      target;
  bool required = false;
  std::string placeholder = {};
};

/// What a verb works on inside the REPL.
struct SessionTrace {
  const Trace& trace;
  /// The events that start a match of a bare expression, which may use the session's definitions.
  std::function<Bitmap(const std::string&)> starts_of;
};

/// A verb as plain data, so that only main.cpp pays for compiling the argument parser.
struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options;
  /// Returns the exit status. It keeps alive the variables that the options point to.
  std::function<int()> run;
  /// The same on a trace that is open already, for a verb that the REPL offers.
  std::function<int(const SessionTrace&)> run_in_session = {};
};

/// Fills the options' variables from words that are quoted as in a shell. Returns false if it has printed the help.
bool read_options(const Command& command, const std::string& words);

Command record_command();
Command info_command();
Command outline_command();
Command top_command();
Command events_command();
Command match_command();
Command check_command();
Command query_command();
Command view_command();
Command repl_command();
Command diagnose_command();
Command convert_command();
Command generate_command();

}  // namespace clew::cli
