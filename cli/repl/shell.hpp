// Takes a session's input line by line, and hands each to a command or to the language. No error gets past it.
#pragma once

#include "cli/repl/session.hpp"

namespace clew::cli::repl {

class Shell {
 public:
  Shell(Session& session, bool on_terminal) : session_(session), on_terminal_(on_terminal) {}

  /// Reads standard input, until `quit` or its end.
  void run();
  /// Runs the questions among these entries of the notebook. One that fails does not stop the others.
  void answer(const Entries& entries, std::optional<uint64_t> limit = {});

  Session& session() { return session_; }
  void quit() { quitting_ = true; }
  /// The highest of all that was run.
  ExitStatus status() const { return status_; }

 private:
  void read_terminal();
  void take_line(std::string line);
  void run_statement(Statement statement);
  void end_input();
  ExitStatus attempt(const std::function<ExitStatus()>& work);
  Completion complete(std::string_view line);

  Session& session_;
  bool on_terminal_;
  std::string origin_ = on_terminal_ ? "input" : "stdin";
  StatementReader reader_{origin_};
  uint32_t line_number_ = 0;
  ExitStatus status_ = Done;
  bool quitting_ = false;
};

}  // namespace clew::cli::repl
