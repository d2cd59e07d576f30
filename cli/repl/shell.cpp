#include "cli/repl/shell.hpp"

#include <fmt/format.h>

#include <csignal>
#include <iostream>
#include <limits>

#include "cli/error_report.hpp"
#include "cli/repl/commands.hpp"
#include "cli/repl/line_editor.hpp"
#include "grammar/characters.hpp"
#include "grammar/lex.hpp"
#include "grammar/line_words.hpp"
#include "grammar/tokens.hpp"
#include "store/base/interrupt.hpp"

namespace clew::cli::repl {
namespace {

void interrupt_on_control_c() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { request_interrupt(); };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
}

/// Of a line that is one of several in an entry of the history: without a comment that would hide the next.
std::string_view code_of(std::string_view line, bool begins_in_comment) {
  const std::vector<Span> words = words_of_line(line, begins_in_comment).words;
  if (words.empty()) return {};
  const bool open_text = line.substr(words.back().begin, words.back().end - words.back().begin) == "\"";
  return line.substr(words.front().begin, open_text ? line.size() : words.back().end - words.front().begin);
}

/// Those that are no keywords.
std::vector<std::string> value_words() {
  return {"NPROCS", "NRANKS", "PROCS", "abs",      "min",      "max",      "sum",
          "sizeof", "left",   "right", "precedes", "parallel", "overlaps", "disjoint"};
}

/// Room for a byte order mark and a carriage return, and one byte that shows a line to be too long.
constexpr size_t most_bytes_kept = max_pattern_bytes + 5;

/// Leaves what is past `most_bytes_kept` unread. False at the end of the input.
bool read_line_start(std::string& line) {
  line.clear();
  for (char byte = 0; line.size() < most_bytes_kept && std::cin.get(byte); line += byte) {
    if (byte == '\n') return true;
  }
  return !line.empty();
}

}  // namespace

void Shell::run() {
  if (on_terminal_) return read_terminal();
  for (std::string line; !quitting_ && read_line_start(line);) {
    take_line(line);
    if (line.size() == most_bytes_kept) std::cin.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  end_input();
}

void Shell::read_terminal() {
  LineEditor editor([&](std::string_view line) { return complete(line); });
  interrupt_on_control_c();
  std::string joined_lines;
  while (!quitting_) {
    const bool continues = reader_.is_inside();
    const auto [kind, line] = editor.read(continues ? " ...> " : "clew> ");
    if (kind == LineEditor::Input::Kind::End) return end_input();
    if (kind == LineEditor::Input::Kind::Line) {
      const std::string_view code = code_of(line, reader_.is_in_comment());
      joined_lines += fmt::format("{}{}", joined_lines.empty() || code.empty() ? "" : " ", code);
      take_line(line);
    } else {
      reader_.take();
    }
    if (reader_.is_inside()) continue;
    editor.remember(continues ? joined_lines : line);
    joined_lines.clear();
    attempt([&] { return session_.report_unused_pieces(); });
  }
}

void Shell::take_line(std::string line) {
  if (++line_number_ == 1) grammar::drop_byte_order_mark(line);
  if (line.ends_with('\r')) line.pop_back();
  if (line.size() > max_pattern_bytes) {
    reader_.take();
    attempt([]() -> ExitStatus {
      throw InputError(fmt::format("a line is at most {} bytes long, and this one is longer", max_pattern_bytes));
    });
    return;
  }
  if (const std::optional<Call> call = reader_.is_inside() ? std::nullopt : call_in(line, session_.notebook())) {
    reader_.take();
    attempt([&] { return call->run(*this, {origin_, line_number_}); });
    return;
  }
  const bool empty_line_ends_it = on_terminal_ && line.empty() && reader_.is_inside() && !reader_.is_in_comment();
  for (Statement& statement : reader_.add_line(std::move(line), line_number_)) run_statement(std::move(statement));
  if (empty_line_ends_it || reader_.is_whole_question()) run_statement(reader_.take());
}

void Shell::run_statement(Statement statement) {
  const bool may_have_run_on = grammar::begins_definition(statement.word(0)) &&
                               statement.word(statement.words.size() - 1) != ";" &&
                               statement.text.find('\n', statement.words.front().end) < statement.words.back().begin;
  if (attempt([&] { return session_.run(std::move(statement)); }) == BadInput && may_have_run_on)
    std::fputs("note: these lines were read as one definition, since only a ';' ends it\n", stderr);
}

void Shell::answer(const Entries& entries, std::optional<uint64_t> limit) {
  for (const Entry* entry : entries) {
    if (entry->role == Entry::Role::Question) attempt([&] { return session_.answer(*entry, limit); });
  }
}

void Shell::end_input() {
  if (reader_.is_inside()) run_statement(reader_.take());
  attempt([&] { return session_.report_unused_pieces(); });
}

ExitStatus Shell::attempt(const std::function<ExitStatus()>& work) {
  if (is_interrupted()) return Done;  // Ctrl-C stops all that one line has asked for.
  ExitStatus status = Done;
  try {
    status = work();
  } catch (const Interrupted&) {
    std::fflush(stdout);
    std::fputs("\ninterrupted\n", stderr);
  } catch (const LimitError&) {
    std::fflush(stdout);
    status = report_exception();  // Its message begins with a place already.
  } catch (const std::exception&) {
    std::fflush(stdout);
    status = report_exception(on_terminal_ ? "clew" : fmt::format("{}:{}", origin_, line_number_));
  }
  status_ = std::max(status_, status);
  // Whoever feeds a pipe may wait for the answer.
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) quit();
  return status;
}

Completion Shell::complete(std::string_view line) {
  const bool inside_statement = reader_.is_inside();
  const std::optional<Call> call = inside_statement ? std::nullopt : call_in(line, session_.notebook());
  const bool in_first_word = !inside_statement && last_word(line).size() == line.size() - line.find_first_not_of(" :");
  if (call && !in_first_word) {
    if (const std::optional<Completion> own = call->complete(line, session_.notebook())) return *own;
  }
  std::vector<std::string> known = session_.defined_names();
  for (const std::vector<std::string>& more :
       {grammar::all_keywords(), in_first_word ? command_names() : value_words()}) {
    known.insert(known.end(), more.begin(), more.end());
  }
  const TraceWords none;
  return complete_pattern(line, std::move(known), session_.has_trace() ? session_.trace_words() : none);
}

}  // namespace clew::cli::repl
