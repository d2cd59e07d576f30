#include "cli/repl/notebook.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "grammar/tokens.hpp"
#include "store/base/error.hpp"

namespace clew::cli::repl {
namespace {

/// Whoever computes one name for two kinds of node wants both, and a match has room for one.
void require_same_node(const Entry& old, const Entry& entry) {
  const std::string_view node = old.statement.word(3);
  if (!entry.is("with") || entry.statement.word(3) == node) return;
  throw InputError(fmt::format("'{0}' is computed for each {1} already; choose another name, or 'forget {0}' first",
                               old.name, node));
}

}  // namespace

Entry::Entry(Statement written) : statement(std::move(written)) {
  const std::string_view first = statement.word(0);
  if (is_one_of(first, {"optional", "import"})) role = Role::Declaration;
  if (grammar::begins_definition(first)) {
    role = Role::Definition;
    name = statement.word(1);
  }
  for (size_t number = 0; number < statement.words.size(); ++number) words.emplace(statement.word(number));
  if (first != "with") return;
  const std::string prefix = std::string(statement.word(1)) + '.';
  for (size_t number = 3; number < statement.words.size(); ++number)
    words.insert(prefix + std::string(statement.word(number)));
  if (statement.word(4) != "compute") return;
  role = Role::Definition;
  name = prefix + std::string(statement.word(5));
}

std::string Notebook::key_of(const Entry& entry) {
  if (entry.role == Entry::Role::Definition) return entry.name;
  const std::string text = entry.statement.one_line();
  return text.ends_with(';') ? text : text + ';';
}

Entries Notebook::entries() const {
  Entries all;
  for (const auto& [rank, entry] : entries_) all.push_back(&entry);
  return all;
}

const Entry* Notebook::find(const Entry& entry) const {
  const auto same = ranks_.find(key_of(entry));
  return same == ranks_.end() ? nullptr : &entries_.at(same->second);
}

const Entry* Notebook::definition(const std::string& name) const {
  const auto known = ranks_.find(name);
  return known == ranks_.end() || name.ends_with(';') ? nullptr : &entries_.at(known->second);
}

std::vector<std::string> Notebook::names() const {
  std::vector<std::string> all;
  for (const auto& [rank, entry] : entries_) {
    if (entry.role == Entry::Role::Definition) all.push_back(entry.name);
  }
  return all;
}

Entries Notebook::needed_for(const Entry& entry) const {
  std::vector<Rank> used;
  add_used(entry, next_rank_, used);
  Entries needed = with_all_they_use(std::move(used), find(entry));
  needed.push_back(&entry);
  return needed;
}

Entries Notebook::needed_for_kept(const Entries& kept) const {
  std::vector<Rank> ranks;
  for (const Entry* entry : kept) ranks.push_back(ranks_.at(key_of(*entry)));
  return with_all_they_use(std::move(ranks), nullptr);
}

Entries Notebook::with_all_they_use(std::vector<Rank> unread, const Entry* left_out) const {
  unread.insert(unread.end(), declarations_.begin(), declarations_.end());
  std::map<Rank, const Entry*> needed;
  while (!unread.empty()) {
    const Rank rank = unread.back();
    unread.pop_back();
    const Entry& entry = entries_.at(rank);
    if (&entry != left_out && needed.emplace(rank, &entry).second) add_used(entry, rank, unread);
  }
  Entries in_order;
  for (const auto& [rank, entry] : needed) in_order.push_back(entry);
  return in_order;
}

void Notebook::add_used(const Entry& user, Rank end, std::vector<Rank>& ranks) const {
  for (const std::string& word : user.words) {
    if (user.too_early.contains(word)) continue;
    if (const auto used = ranks_.find(word); used != ranks_.end() && used->second < end) ranks.push_back(used->second);
  }
  if (!user.is("with") || user.statement.word(4) != "where") return;
  // Its table has a column for each attribute that has been computed.
  const std::string prefix = std::string(user.statement.word(1)) + '.';
  for (auto used = ranks_.lower_bound(prefix); used != ranks_.end() && used->first.starts_with(prefix); ++used) {
    if (used->second < end) ranks.push_back(used->second);
  }
}

Entries Notebook::match_first(const Entries& needed) const {
  const auto match =
      std::ranges::find_if(needed, [&](const Entry* entry) { return entry->is("match") && find(*entry) == entry; });
  if (match == needed.end()) return needed;
  Entries ordered = needed_for_kept({*match});
  const std::set<const Entry*> front(ordered.begin(), ordered.end());
  std::set<std::string> passed;  // The words of those that have been moved back.
  for (const Entry* entry : needed) {
    if (front.contains(entry) && passed.contains(entry->name)) return needed;
    if (front.contains(entry)) continue;
    ordered.push_back(entry);
    passed.insert(entry->words.begin(), entry->words.end());
  }
  return ordered.size() == needed.size() ? ordered : needed;
}

Entries Notebook::users_of(const Entry& entry) const {
  Entries users;
  // A user comes after what it uses, so they are found in order.
  for (std::set<Rank> unread{ranks_.at(key_of(entry))}; !unread.empty();) {
    const Rank rank = unread.extract(unread.begin()).value();
    const Entry& used = entries_.at(rank);
    if (&used != &entry) users.push_back(&used);
    const auto mentions = mentions_.find(used.name);
    if (mentions != mentions_.end()) unread.insert(mentions->second.upper_bound(rank), mentions->second.end());
  }
  return users;
}

void Notebook::add(Entry entry) {
  entry.statement.close();
  std::vector<Entry> moved;
  if (const Entry* old = find(entry)) {
    require_same_node(*old, entry);
    // The new one has been compiled after what it needs, so a user among those only has a word that is spelt the same.
    const Entries needed = needed_for(entry);
    const std::set<const Entry*> staying(needed.begin(), needed.end());
    for (const Entry* user : users_of(*old)) {
      if (user->role != Entry::Role::Declaration && staying.contains(user)) continue;
      moved.push_back(*user);
      remove(*user);
    }
    remove(*old);
  }
  append(std::move(entry));
  for (Entry& user : moved) append(std::move(user));
}

void Notebook::append(Entry entry) {
  const Rank rank = next_rank_++;
  ranks_[key_of(entry)] = rank;
  if (entry.role == Entry::Role::Declaration) declarations_.insert(rank);
  for (const std::string& word : entry.words) {
    if (!entry.too_early.contains(word)) mentions_[word].insert(rank);
  }
  entries_.emplace(rank, std::move(entry));
}

void Notebook::remove(const Entry& entry) {
  const Rank rank = ranks_.extract(key_of(entry)).mapped();
  declarations_.erase(rank);
  for (const std::string& word : entry.words) mentions_[word].erase(rank);
  entries_.erase(rank);
}

}  // namespace clew::cli::repl
