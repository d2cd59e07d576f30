#include "cli/repl/session.hpp"

#include <fmt/format.h>

#include "cli/report/answer.hpp"
#include "cli/report/finding_lines.hpp"
#include "cli/report/terminal.hpp"
#include "grammar/imports.hpp"
#include "grammar/tokens.hpp"

namespace clew::cli::repl {
namespace {

Source joined_source(const Entries& entries) {
  std::vector<Source> parts;
  for (const Entry* entry : entries) {
    parts.emplace_back(entry->statement.origin, entry->statement.text, entry->statement.first_line);
  }
  return with_imports(parts);
}

bool is_bare_expression(const syntax::Script& script) {
  if (script.items.empty()) return false;
  const auto* const chain = std::get_if<syntax::ChainDefinition>(&script.items.back());
  const auto* const pt_chain = std::get_if<syntax::MatchDefinition>(&script.items.back());
  return (chain != nullptr && chain->name.text.empty()) || (pt_chain != nullptr && pt_chain->name.text.empty());
}

/// The notebook would let the second take the place of the first, where every other command refuses the file.
void require_distinct_names(const std::vector<Entry>& file) {
  std::set<std::string> names;
  for (const Entry& entry : file) {
    if (entry.role != Entry::Role::Definition || names.insert(entry.name).second) continue;
    const Statement& again = entry.statement;
    throw PatternError({again.origin, again.text, again.first_line}, again.words.front(),
                       fmt::format("'{}' is defined twice", entry.name));
  }
}

bool mentions(const syntax::Expression& expression, const std::string& name) {
  return (expression.form == syntax::Expression::Form::Atom && expression.atom.word.text == name) ||
         std::ranges::any_of(expression.children, [&](const auto& child) { return mentions(child, name); });
}

/// The name of a chain or an event that has `name` as an atom. Otherwise it is empty.
std::string_view user_of(const syntax::Item& item, const std::string& name) {
  if (const auto* const event = std::get_if<syntax::EventDefinition>(&item); event && event->atom.word.text == name)
    return event->name.text;
  const auto* const chain = std::get_if<syntax::ChainDefinition>(&item);
  if (chain == nullptr) return {};
  const auto is_named = [&](const syntax::Atom& atom) { return atom.word.text == name; };
  const bool in_filter = chain->chain.filter && std::ranges::any_of(chain->chain.filter->entries, is_named);
  return in_filter || mentions(chain->chain.expression, name) ? chain->name.text : std::string_view();
}

/// Without the old definition of the same name, a user of that would take the name for a user event's.
void refuse_circle(const Notebook& notebook, const Entry& entry) {
  const Entry* const old = notebook.definition(entry.name);
  if (old == nullptr) return;
  const Entries users = notebook.users_of(*old);
  const Entries needed = notebook.needed_for(entry);
  if (std::ranges::find_first_of(needed, users) == needed.end()) return;
  for (const syntax::Item& item : parse(joined_source(needed), SourceForm::CommandLine).items) {
    const std::string_view user = user_of(item, entry.name);
    if (!user.empty() && std::ranges::any_of(users, [&](const Entry* other) { return other->name == user; }))
      throw InputError(fmt::format("'{0}' cannot be defined by '{1}', which uses '{0}'", entry.name, user));
  }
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

Entries Session::adopt(std::vector<Statement> statements) {
  std::vector<Entry> added;
  added.reserve(statements.size());
  for (Statement& statement : statements) added.emplace_back(std::move(statement));
  require_distinct_names(added);
  Notebook grown = notebook_;
  for (const Entry& entry : added) {
    refuse_circle(grown, entry);
    grown.add(entry);
  }
  Entries kept;
  kept.reserve(added.size());
  for (const Entry& entry : added) kept.push_back(grown.find(entry));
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
  Entries imports;
  for (const Entry* entry : notebook_.entries()) {
    if (entry->is("import")) imports.push_back(entry);
    if (!entry->name.empty()) names.push_back(entry->name.substr(entry->name.find('.') + 1));
  }
  if (imports.empty()) return names;
  for (const Statement& imported : statements_of(joined_source(imports))) {
    if (grammar::begins_definition(imported.word(0))) names.emplace_back(imported.word(1));
  }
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
  if (!has_trace() || is_accepted(all)) return refused;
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
