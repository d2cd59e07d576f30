// What the importers share.
#pragma once

#include <deque>
#include <functional>
#include <unordered_map>

#include "store/trace/event_sink.hpp"

namespace clew {

/// An entry of one WordTable. Entry 0 is the empty text.
using Word = Id<struct WordTag>;

/// Numbers texts apart from the sink: on another thread, or because they may never become part of the trace.
class WordTable {
 public:
  WordTable() { add(""); }
  WordTable(WordTable&&) = default;  // NOLINT(performance-noexcept-move-constructor): moving a deque allocates.
  WordTable& operator=(WordTable&&) = default;

  Word add(std::string_view text) {
    const auto known = ids_.find(text);
    return known != ids_.end() ? known->second : add_new(text);
  }
  std::optional<Word> find(std::string_view text) const;
  const std::string& operator[](Word word) const { return texts_[word.value]; }
  size_t size() const { return texts_.size(); }

 private:
  Word add_new(std::string_view text);

  std::deque<std::string> texts_;  ///< A deque, because `ids_` points into it.
  std::unordered_map<std::string_view, Word> ids_;
};

/// Something that is worked out once for each word.
template <class Value>
class ByWord {
 public:
  template <class Make>
  Value get(Word word, Make make) {
    if (word.value >= values_.size()) values_.resize(word.value + 1);
    if (!values_[word.value]) values_[word.value].emplace(make());
    return *values_[word.value];
  }

 private:
  std::vector<std::optional<Value>> values_;
};

/// The words that a thread keeps from block to block, before it starts afresh.
inline constexpr size_t most_kept_words = size_t{1} << 16;

/// Runs `read`, and puts "`place()`: " before the message of an InputError or a LimitError.
void at_place(const std::function<std::string()>& place, const std::function<void()>& read);

/// With runs of digits as numbers, so that "rank9" comes before "rank10".
bool sorts_before(const std::string& a, const std::string& b);

}  // namespace clew
