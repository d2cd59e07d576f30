// How a notebook takes in a file, an import, or a name that is defined again.
#pragma once

#include "cli/repl/notebook.hpp"

namespace clew::cli::repl {

/// With all that they import. Throws PatternError, as the others here do.
Source joined_source(const Entries& entries);

std::vector<Entry> entries_of(const Source& file);

/// The notebook with a file's entries, in place of the questions that an earlier reading of that file gave.
Notebook with_file(Notebook notebook, const std::string& path, const std::vector<Entry>& entries);

/// Without the old definition of the same name, a user of that would take the name for a user event's.
void refuse_circle(const Notebook& notebook, const Entry& entry);

std::vector<Statement> imported_definitions(const Notebook& notebook);
bool imports_can_be_read(const Notebook& notebook);

/// A file may be both loaded and imported. Its definitions are then there once, by the import.
void drop_imported_definitions(Notebook& notebook);

}  // namespace clew::cli::repl
