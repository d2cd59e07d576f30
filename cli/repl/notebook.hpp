// The statements that a session keeps, in an order in which they make a .chain file. It knows them by their words
// alone, so it needs no trace.
#pragma once

#include <map>
#include <set>

#include "cli/repl/statement.hpp"

namespace clew::cli::repl {

struct Entry {
  enum class Role : uint8_t {
    Definition,   ///< It is compiled with the statements that use its name.
    Declaration,  ///< It is compiled with every later statement, as `optional` is.
    Question,     ///< No other statement needs it.
  };

  explicit Entry(Statement written);

  bool is(std::string_view keyword) const { return statement.word(0) == keyword; }

  Statement statement;
  Role role = Role::Question;
  std::string name;                 ///< Of a definition. A computed attribute's is MATCH.NAME.
  std::set<std::string> words;      ///< Among them, the names that it uses.
  std::set<std::string> too_early;  ///< Those that its file defines only after it. They mean no definition.
};

using Entries = std::vector<const Entry*>;

class Notebook {
 public:
  /// In order.
  Entries entries() const;
  /// The one whose place `entry` would take, if any.
  const Entry* find(const Entry& entry) const;
  const Entry* definition(const std::string& name) const;
  std::vector<std::string> names() const;

  /// What must be compiled for a new entry, in order, and itself last.
  Entries needed_for(const Entry& entry) const;
  /// What must be compiled for these of the notebook's, in order, themselves included.
  Entries needed_for_kept(const Entries& kept) const;
  /// `needed` with the first named match and what it uses in front, if that changes no meaning. A match is found anew
  /// unless the text up to its definition is the same as before.
  Entries match_first(const Entries& needed) const;
  /// The entries after this one of the notebook's that use it, directly or not.
  Entries users_of(const Entry& entry) const;

  /// A definition takes the place of one of the same name, and that one's users then use it. Throws InputError, and
  /// changes nothing, if an attribute would pass to another kind of node.
  void add(Entry entry);
  void remove(const Entry& entry);

 private:
  using Rank = uint64_t;

  /// A definition by its name, and anything else by its text, so that it is kept once.
  static std::string key_of(const Entry& entry);
  /// These, the declarations and all that they use, but never `left_out`.
  Entries with_all_they_use(std::vector<Rank> unread, const Entry* left_out) const;
  /// Adds the definitions below `end` that the entry uses.
  void add_used(const Entry& user, Rank end, std::vector<Rank>& ranks) const;
  void append(Entry entry);

  std::map<Rank, Entry> entries_;
  std::map<std::string, Rank> ranks_;               ///< By key.
  std::map<std::string, std::set<Rank>> mentions_;  ///< By word.
  std::set<Rank> declarations_;
  Rank next_rank_ = 0;
};

}  // namespace clew::cli::repl
