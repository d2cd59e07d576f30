#include "cli/repl/taking_in.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "grammar/imports.hpp"
#include "grammar/parse.hpp"
#include "grammar/tokens.hpp"

namespace clew::cli::repl {
namespace {

[[noreturn]] void refuse_entry(const Entry& entry, const std::string& message) {
  const Statement& written = entry.statement;
  throw PatternError({written.origin, written.text, written.first_line}, written.words.front(), message);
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

Entries imports_of(const Notebook& notebook) {
  Entries imports = notebook.entries();
  std::erase_if(imports, [](const Entry* entry) { return !entry->is("import"); });
  return imports;
}

}  // namespace

Source joined_source(const Entries& entries) {
  std::vector<Source> parts;
  for (const Entry* entry : entries) {
    parts.emplace_back(entry->statement.origin, entry->statement.text, entry->statement.first_line);
  }
  return with_imports(parts);
}

std::vector<Entry> entries_of(const Source& file) {
  std::vector<Entry> entries;
  std::map<std::string, size_t> positions;
  for (Statement& statement : statements_of(file)) {
    const Entry& entry = entries.emplace_back(std::move(statement));
    // The notebook would let the second take the place of the first, where every other command refuses the file.
    if (entry.role == Entry::Role::Definition && !positions.emplace(entry.name, entries.size() - 1).second)
      refuse_entry(entry, fmt::format("'{}' is defined twice", entry.name));
  }
  for (size_t position = 0; position < entries.size(); ++position) {
    for (const std::string& word : entries[position].words) {
      const auto defined = positions.find(word);
      if (defined != positions.end() && defined->second > position) entries[position].too_early.insert(word);
    }
  }
  return entries;
}

Notebook with_file(Notebook notebook, const std::string& path, const std::vector<Entry>& entries) {
  for (const Entry* earlier : notebook.entries()) {
    if (earlier->role == Entry::Role::Question && earlier->statement.origin == path) notebook.remove(*earlier);
  }
  for (const Entry& entry : entries) {
    refuse_circle(notebook, entry);
    notebook.add(entry);
  }
  drop_imported_definitions(notebook);
  return notebook;
}

void refuse_circle(const Notebook& notebook, const Entry& entry) {
  const Entry* const old = notebook.definition(entry.name);
  if (old == nullptr) return;
  const Entries users = notebook.users_of(*old);
  const Entries needed = notebook.needed_for(entry);
  if (std::ranges::find_first_of(needed, users) == needed.end()) return;
  for (const syntax::Item& item : parse(joined_source(needed), SourceForm::CommandLine).items) {
    const std::string_view user = user_of(item, entry.name);
    if (!user.empty() && std::ranges::any_of(users, [&](const Entry* other) { return other->name == user; }))
      refuse_entry(entry, fmt::format("'{0}' cannot be defined by '{1}', which uses '{0}'", entry.name, user));
  }
}

std::vector<Statement> imported_definitions(const Notebook& notebook) {
  const Entries imports = imports_of(notebook);
  if (imports.empty()) return {};
  std::vector<Statement> statements = statements_of(joined_source(imports));
  std::erase_if(statements, [](const Statement& statement) { return !grammar::begins_definition(statement.word(0)); });
  return statements;
}

bool imports_can_be_read(const Notebook& notebook) try {
  if (const Entries imports = imports_of(notebook); !imports.empty()) parse(joined_source(imports), SourceForm::File);
  return true;
} catch (const PatternError&) {
  return false;
}

void drop_imported_definitions(Notebook& notebook) {
  for (const Statement& imported : imported_definitions(notebook)) {
    const Entry* const own = notebook.definition(std::string(imported.word(1)));
    if (own != nullptr && own->statement.one_line() == imported.one_line()) notebook.remove(*own);
  }
}

}  // namespace clew::cli::repl
