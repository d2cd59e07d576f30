// A resident trace with its engine, and the statements that have been accepted. A new statement is compiled together
// with the kept ones that it needs, and is kept only if that works, so a failure changes nothing.
#pragma once

#include "cli/repl/completion.hpp"
#include "cli/repl/explorer.hpp"
#include "cli/repl/notebook.hpp"

namespace clew::cli::repl {

class Session {
 public:
  /// `settings` says how to read traces and which engine to use.
  explicit Session(QueryArguments settings);

  /// The trace before stays if this one cannot be read.
  void load_trace(const std::string& path);
  bool has_trace() const { return loaded_ != nullptr; }
  Notebook& notebook() { return notebook_; }
  /// Also those that are imported.
  std::vector<std::string> defined_names() const;

  // These throw InputError if there is no trace.

  const Query& query() const { return loaded().query; }
  Explorer& explorer() { return *loaded().explorer; }
  /// Its name and size, and the engine.
  std::string trace_text() const;
  const TraceWords& trace_words();

  /// Runs a statement, and prints its answer.
  ExitStatus run(Statement statement);
  /// Keeps all entries of the file, or none. Returns those that are not imported too, and runs none.
  Entries adopt(const std::string& path, const std::vector<Entry>& added);
  /// Runs one of the notebook's questions. `limit` is of the rows, or of the violations that are explained.
  ExitStatus answer(const Entry& question, std::optional<uint64_t> limit);

  /// Compiles a bare expression as the query's patterns. Without a text, the one that was run last. Null for a
  /// p-chain or a pt-chain.
  std::shared_ptr<const Program> compile_expression(const std::optional<Statement>& expression);

  /// A chain such as `@ R W` is kept, though it makes sense only inside others. This prints why each is refused that
  /// has been defined since the last call and that none uses.
  ExitStatus report_unused_pieces();
  /// Those of the notebook that do not compile, after another trace was loaded or a name was defined again.
  std::set<const Entry*> refused_entries();

 private:
  struct Loaded {
    explicit Loaded(QueryArguments settings);

    QueryArguments arguments;
    Query query;
    std::optional<Explorer> explorer;
    std::optional<TraceWords> words;
    std::set<std::string> warnings;  ///< As they were printed.
  };

  Loaded& loaded() const;
  /// Makes the query's patterns of them, and prints the warnings that are new.
  void compile(const Entries& entries, SourceForm form = SourceForm::CommandLine);
  /// Without a trace it only parses them.
  void compile_if_possible(const Entries& entries, SourceForm form);
  void define(const Entry& entry);
  void show_compiled_expression();
  ExitStatus answer_compiled(const Entry& question, std::optional<uint64_t> limit);

  QueryArguments settings_;
  std::unique_ptr<Loaded> loaded_;
  Notebook notebook_;
  std::optional<Statement> last_expression_;
  std::map<std::string, std::string> pieces_;  ///< By name, the refusal if it has not been reported.
};

}  // namespace clew::cli::repl
