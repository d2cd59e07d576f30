// load, save, check, again, list and forget.

#include <fmt/format.h>

#include <cstring>
#include <sstream>

#include "cli/repl/commands.hpp"
#include "cli/repl/taking_in.hpp"
#include "cli/report/attempt_text.hpp"
#include "cli/report/terminal.hpp"
#include "grammar/imports.hpp"
#include "grammar/literals.hpp"
#include "matcher/compile/spelling.hpp"
#include "store/file/output_file.hpp"
#include "store/formats/whole_number.hpp"

namespace clew::cli::repl {
namespace {

/// All of the argument, so that a name with spaces needs no quotes. No shell has been there to expand `~`.
std::string path_in(const Request& request) {
  std::string_view text = request.argument;
  if (text.size() >= 2 && text.front() == text.back() && is_one_of(text.substr(0, 1), {"\"", "'"})) {
    text = text.substr(1, text.size() - 2);
  }
  if (text.empty()) throw InputError(fmt::format("'{}' takes the name of a file", request.name));
  const char* const home = std::getenv("HOME");
  return text.starts_with("~/") && home != nullptr ? home + std::string(text.substr(1)) : std::string(text);
}

/// An import counts from the folder of its file, so its path changes when it moves to `target`.
std::string text_to_save(const Entry& entry, const std::filesystem::path& target) {
  namespace fs = std::filesystem;
  std::string text = entry.statement.text;
  if (entry.is("import")) {
    const Span span = entry.statement.words[1];
    const fs::path written = grammar::text_at({"", text}, span);
    if (written.is_relative() && std::ranges::count(library_names(), written.string()) == 0) {
      const fs::path file = fs::absolute(fs::path(entry.statement.origin).parent_path() / written);
      const fs::path moved = fs::proximate(file, fs::absolute(target).parent_path());
      text.replace(span.begin, span.end - span.begin, compile::pattern_for(moved.string()));
    }
  }
  return text.substr(text.find_first_not_of(" \t\n"));
}

const Entry& entry_named(const std::string& word, const Notebook& notebook) {
  if (const Entry* definition = notebook.definition(word)) return *definition;
  const std::optional<WholeNumber> number = parse_whole_number(word);
  if (!number)
    throw InputError(fmt::format("'{}' is not defined{}", word, compile::did_you_mean(word, notebook.names())));
  const Entries entries = notebook.entries();
  if (!number->negative && number->magnitude - 1 < entries.size()) return *entries[number->magnitude - 1];
  throw InputError(fmt::format("'list' has no statement {}", word));
}

/// False if it has printed the help.
bool read_limit(const Request& request, const std::string& summary, std::optional<uint64_t>& limit) {
  const Option option{"--limit", "Explain N violations, or show N rows", &limit, false, "N"};
  return read_options({std::string(request.name), summary, "", {option}, {}}, std::string(request.argument));
}

}  // namespace

ExitStatus run_load(const Request& request) {
  const std::string path = path_in(request);
  if (path.ends_with(".chain")) {
    const std::optional<Source> file = read_chain_file(path);
    if (!file) throw InputError(fmt::format("{}: {}", path, std::strerror(errno)));
    const std::vector<Entry> written = entries_of(*file);
    const Entries entries = request.session.adopt(path, written);
    fmt::print("{}: {}\n", printable(path), counted(written.size(), "statement"));
    if (request.session.has_trace()) request.shell.answer(entries);
  } else {
    request.session.load_trace(path);
    fmt::print("{}\n", request.session.trace_text());
  }
  return Done;
}

ExitStatus run_save(const Request& request) {
  std::string path = path_in(request);
  if (!std::filesystem::path(path).has_extension()) path += ".chain";
  if (!path.ends_with(".chain")) throw InputError("'save' writes a .chain file, and that name ends otherwise: " + path);
  const Entries entries = request.session.notebook().entries();
  if (entries.empty()) throw InputError("there is nothing to save; to keep a chain, name it: ch NAME = CHAIN;");

  std::string text;
  size_t saved = 0;
  bool expects = false;
  const std::set<const Entry*> refused = request.session.refused_entries();
  for (const Entry* entry : entries) {
    if (refused.contains(entry)) {
      text += indented(text_to_save(*entry, path), "// ");
      warn("saved as a comment, since it is refused as things stand: " + printable(entry->statement.one_line()));
      continue;
    }
    text += text_to_save(*entry, path);
    ++saved;
    expects |= entry->is("expect");
  }
  OutputFile file(path);
  file.write(text);
  if (const std::optional<Source> earlier = read_chain_file(path); earlier && !text.starts_with(earlier->text())) {
    std::error_code error;
    std::filesystem::copy_file(path, path + '~', std::filesystem::copy_options::overwrite_existing, error);
    if (error) throw MachineError(fmt::format("cannot keep {0} as {0}~: {1}", path, error.message()));
    fmt::print("{}~ has what {} held\n", printable(path), printable(path));
  }
  file.commit();
  fmt::print("wrote {}: {}{}\n", printable(path), counted(saved, "statement"),
             expects ? "" : ", with no `expect` for 'clew check' to run");
  return Done;
}

ExitStatus run_check(const Request& request) {
  std::optional<uint64_t> limit;
  if (!read_limit(request, "Run every expectation again", limit)) return Done;
  Entries entries = request.session.notebook().entries();
  std::erase_if(entries, [](const Entry* entry) { return !entry->is("expect"); });
  if (entries.empty()) throw InputError("there is nothing to check; add an expectation, such as 'expect no W !(@ R);'");
  request.shell.answer(entries, limit);
  return Done;
}

ExitStatus run_again(const Request& request) {
  std::optional<uint64_t> limit;
  if (!read_limit(request, "Run the last expectation or query again", limit)) return Done;
  Entries entries = request.session.notebook().entries();
  std::erase_if(entries, [](const Entry* entry) { return entry->role != Entry::Role::Question; });
  if (entries.empty()) throw InputError("no expectation or query has been run yet");
  return request.session.answer(*entries.back(), limit);
}

ExitStatus run_list(const Request& request) {
  size_t number = 0;
  for (const Entry* entry : request.session.notebook().entries()) {
    fmt::print("{}  {}\n", Palette(stdout).dim(fmt::format("{:>3}", ++number)), printable(entry->statement.one_line()));
  }
  if (number == 0) fmt::print("nothing is defined yet\n");
  return Done;
}

ExitStatus run_forget(const Request& request) {
  Notebook& notebook = request.session.notebook();
  std::set<const Entry*> chosen;
  std::istringstream words{std::string(request.argument)};
  for (std::string word; words >> word;) chosen.insert(&entry_named(word, notebook));
  if (chosen.empty()) throw InputError("'forget' takes defined names, or numbers that 'list' shows");
  for (const Entry* entry : chosen) {
    for (const Entry* user : notebook.users_of(*entry)) {
      if (chosen.contains(user)) continue;
      throw InputError(fmt::format("'{}' is in use; forget this too: {}", entry->name, user->statement.one_line()));
    }
  }
  for (const Entry* entry : chosen) notebook.remove(*entry);
  return Done;
}

}  // namespace clew::cli::repl
