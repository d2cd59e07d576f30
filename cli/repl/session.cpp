#include "cli/repl/session.hpp"

#include <fmt/format.h>

#include "cli/repl/taking_in.hpp"
#include "cli/report/answer.hpp"
#include "cli/report/finding_lines.hpp"
#include "cli/report/terminal.hpp"

namespace clew::cli::repl {
namespace {

bool is_bare_expression(const syntax::Script& script) {
  if (script.items.empty()) return false;
  const auto* const chain = std::get_if<syntax::ChainDefinition>(&script.items.back());
  const auto* const pt_chain = std::get_if<syntax::MatchDefinition>(&script.items.back());
  return (chain != nullptr && chain->name.text.empty()) || (pt_chain != nullptr && pt_chain->name.text.empty());
}

}  // namespace

Session::Loaded::Loaded(QueryArguments settings) : arguments(std::move(settings)), query(arguments) {
  query.load();
  explorer.emplace(query);
}

Session::Session(QueryArguments settings) : settings_(std::move(settings)) {
  settings_.text = "";
  settings_.resident = true;
  engine_options(settings_);
}

void Session::load_trace(const std::string& path) {
  settings_.trace = path;
  loaded_ = std::make_unique<Loaded>(settings_);
}

std::string Session::trace_text() const {
  const Trace& trace = query().trace();
  return fmt::format("{}: {} on {}, with the {} engine", printable(loaded().arguments.trace),
                     counted(trace.event_count(), "event"),
                     counted(trace.data().processes.size(), "process", "processes"), query().engine().name());
}

Session::Loaded& Session::loaded() const {
  if (!loaded_) throw InputError("there is no trace yet; 'load FILE' opens one");
  return *loaded_;
}

const TraceWords& Session::trace_words() {
  if (!loaded().words) loaded().words.emplace(query().trace());
  return *loaded().words;
}

ExitStatus Session::run(Statement statement) {
  const Entry entry(std::move(statement));
  if (entry.role != Entry::Role::Question) {
    define(entry);
    return Done;
  }
  compile(notebook_.needed_for(entry));
  if (is_bare_expression(query().script())) {
    last_expression_ = entry.statement;
    show_compiled_expression();
    return Done;
  }
  // A query that fails, as one for a node that is not there does, is not worth keeping.
  if (entry.is("expect")) notebook_.add(entry);
  const ExitStatus status = answer_compiled(entry, {});
  if (!entry.is("expect")) notebook_.add(entry);
  return status;
}

void Session::define(const Entry& entry) {
  const bool again = notebook_.definition(entry.name) != nullptr;
  try {
    compile_if_possible(notebook_.needed_for(entry), SourceForm::CommandLine);
    refuse_circle(notebook_, entry);
    pieces_.erase(entry.name);
  } catch (const UnusedPiece& refusal) {
    // It is as likely a mistake, which must not cost a chain that works.
    if (!entry.is("ch") || (again && !pieces_.contains(entry.name))) throw;
    pieces_[entry.name] = refusal.what();
  }
  notebook_.add(entry);
  if (entry.is("import")) drop_imported_definitions(notebook_);
  if (entry.name.empty() || pieces_.contains(entry.name)) return;
  fmt::print("{}\n", Palette(stdout).dim(fmt::format("defined {}{}", entry.name, again ? " again" : "")));
  if (!entry.is("match") || !has_trace()) return;
  run({entry.statement.origin,
       entry.statement.first_line,
       entry.name,
       {{0, static_cast<uint32_t>(entry.name.size())}}});
}

void Session::show_compiled_expression() {
  explorer().forget_matches();
  if (const std::shared_ptr<const Program> chain = query().chain()) return explorer().find(chain);
  print_match(query().matches(), query().patterns().match());
}

ExitStatus Session::report_unused_pieces() {
  ExitStatus status = Done;
  for (auto& [name, refusal] : pieces_) {
    const std::string text = std::exchange(refusal, {});
    if (text.empty() || notebook_.definition(name) == nullptr) continue;
    fmt::print(stderr, "{}note: '{}' is kept, as it may make sense inside another chain\n", text, name);
    status = BadInput;
  }
  return status;
}

Entries Session::adopt(const std::string& path, const std::vector<Entry>& added) {
  Notebook grown = with_file(notebook_, path, added);
  Entries kept;
  for (const Entry& entry : added) {
    if (const Entry* const found = grown.find(entry)) kept.push_back(found);
  }
  if (!kept.empty()) compile_if_possible(grown.needed_for_kept(kept), SourceForm::File);
  notebook_ = std::move(grown);
  for (const Entry& entry : added) pieces_.erase(entry.name);
  return kept;
}

ExitStatus Session::answer(const Entry& question, std::optional<uint64_t> limit) {
  compile(notebook_.needed_for_kept({&question}));
  return answer_compiled(question, limit);
}

ExitStatus Session::answer_compiled(const Entry& question, std::optional<uint64_t> limit) {
  constexpr size_t usually_explained = 3;
  if (!question.is("expect")) {
    print_answer(query().matches(), query().patterns().questions().back(), {false, limit});
    return Done;
  }
  const Finding finding =
      find_out(query(), query().patterns().expectations().back(), limit.value_or(usually_explained));
  (finding.failed() ? print_failure : print_line)(query().source(), finding);
  return finding.passed() ? Done : finding.failed() ? ExpectationFailed : GaveUp;
}

std::shared_ptr<const Program> Session::compile_expression(const std::optional<Statement>& expression) {
  if (!expression && !last_expression_)
    throw InputError("no chain has been run yet; name one, as in: why W @ R at [0, 3]");
  const Entry entry(expression ? *expression : *last_expression_);
  compile(notebook_.needed_for(entry));
  if (entry.words.empty() || !is_bare_expression(query().script()))
    throw InputError("a chain is needed here, such as W @ R");
  return query().chain();
}

std::vector<std::string> Session::defined_names() const {
  std::vector<std::string> names;
  for (const Entry* entry : notebook_.entries()) {
    if (!entry->name.empty()) names.push_back(entry->name.substr(entry->name.find('.') + 1));
  }
  for (const Statement& imported : imported_definitions(notebook_)) names.emplace_back(imported.word(1));
  return names;
}

std::set<const Entry*> Session::refused_entries() {
  const Entries all = notebook_.entries();
  std::set<const Entry*> refused;
  const auto is_accepted = [&](const Entries& entries) {
    try {
      compile(entries);
      return true;
    } catch (const PatternError&) {
      return false;
    }
  };
  // An imported file that is being edited says nothing against the statements.
  if (!has_trace() || is_accepted(all) || !imports_can_be_read(notebook_)) return refused;
  // From the end, since a piece is accepted only together with a chain that uses it.
  std::set<const Entry*> accepted;
  for (auto entry = all.rbegin(); entry != all.rend(); ++entry) {
    if (accepted.contains(*entry)) continue;
    const Entries needed = notebook_.needed_for_kept({*entry});
    if (is_accepted(needed)) {
      accepted.insert(needed.begin(), needed.end());
    } else {
      refused.insert(*entry);
    }
  }
  return refused;
}

void Session::compile_if_possible(const Entries& entries, SourceForm form) {
  if (has_trace()) return compile(entries, form);
  parse(joined_source(entries), form);
}

void Session::compile(const Entries& entries, SourceForm form) {
  loaded().query.compile(joined_source(notebook_.match_first(entries)), form);
  for (const Entry* entry : entries) {
    if (const auto used = pieces_.find(entry->name); used != pieces_.end()) used->second.clear();
  }
  for (const Diagnostic& warning : query().patterns().warnings()) {
    const auto [text, is_new] = loaded().warnings.insert(query().source().render(warning));
    if (is_new) std::fputs(text->c_str(), stderr);
  }
}

}  // namespace clew::cli::repl
