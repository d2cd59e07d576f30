#include "matcher/survey/ranking.hpp"

#include <fmt/format.h>

#include <mutex>

#include "matcher/compile/fields.hpp"
#include "matcher/compile/spelling.hpp"
#include "matcher/program/columns.hpp"
#include "store/base/cpu_executor.hpp"
#include "store/trace/numbering.hpp"

namespace clew::survey {
namespace {

using GroupKey = std::array<int64_t, most_keys>;

struct GroupKeyHash {
  uint64_t operator()(const GroupKey& key) const {
    uint64_t hash = 0;
    for (const int64_t value : key) hash = hash_on(hash, value);
    return hash;
  }
};

struct Group {
  GroupKey key;
  uint64_t count = 0;
  Total sum = 0;
  bool has_terms = false;
};

class Groups {
 public:
  void add(const Group& part) {
    const uint32_t number = numbers_.number(part.key).value;
    if (number == groups_.size()) groups_.push_back({part.key});
    groups_[number].count += part.count;
    groups_[number].sum += part.sum;
    groups_[number].has_terms |= part.has_terms;
  }

  std::vector<Group>& all() { return groups_; }

 private:
  Numbering<GroupKey, Id<struct GroupNumberTag>, GroupKeyHash> numbers_;
  std::vector<Group> groups_;
};

/// Nothing stands for `kind`, which chains do not read as an attribute.
using Key = std::optional<Field>;

Key key_named(const Trace& trace, const std::string& name) {
  if (name == "kind") return std::nullopt;
  if (const Key field = compile::find_field(trace, name)) return field;
  std::vector<std::string> known = compile::field_names(trace);
  known.emplace_back("kind");
  throw InputError(fmt::format("the trace has no attribute '{}'{}", name, compile::did_you_mean(name, known)));
}

Groups group_events(const TraceView& view, const std::vector<Key>& keys, const Key& summed, const Bitmap& among) {
  constexpr size_t events_a_task = size_t{1} << 20;
  const auto read = [&](const Key& key, EventId event) {
    return key ? read_field(view, {}, *key, event) : static_cast<int64_t>(view.kind(event));
  };
  Groups groups;
  std::mutex adding;
  const auto take_range = [&](size_t begin, size_t end) {
    Groups own;
    for (EventId event{static_cast<EventNumber>(begin)}; event.value < end; ++event.value) {
      if (!among.empty() && !has_bit(among.data(), event.value)) continue;
      GroupKey key{};
      for (size_t i = 0; i < keys.size(); ++i) key[i] = read(keys[i], event);
      const int64_t value = summed ? read(summed, event) : absent;
      own.add({key, 1, value == absent ? 0 : value, value != absent});
    }
    const std::scoped_lock lock(adding);
    for (const Group& group : own.all()) groups.add(group);
  };
  CpuExecutor().for_ranges(view.event_count, take_range, events_a_task);
  return groups;
}

std::vector<Key> keys_of(const Trace& trace, const RankingQuestion& question) {
  if (question.keys.size() > most_keys)
    throw InputError(fmt::format("events are grouped by at most {} attributes", most_keys));
  std::vector<Key> keys;
  keys.reserve(question.keys.size());
  for (const std::string& name : question.keys) keys.push_back(key_named(trace, name));
  return keys;
}

Ranking rank_groups(const Trace& trace, const std::vector<Key>& keys, std::vector<Group>& groups, size_t most_rows) {
  Ranking ranking{{}, groups.size()};
  for (const Group& group : groups) {
    ranking.count += group.count;
    ranking.sum += group.sum;
    ranking.has_terms |= group.has_terms;
    ranking.has_negative_sum |= group.sum < 0;
  }
  const auto text_of = [&](int64_t id) -> const std::string& { return trace.text({static_cast<uint32_t>(id)}); };
  const auto comes_first = [&](const Group& a, const Group& b) {
    if (a.sum != b.sum || a.count != b.count) return std::tie(a.sum, a.count) > std::tie(b.sum, b.count);
    const size_t i = std::ranges::mismatch(a.key, b.key).in1 - a.key.begin();
    if (i == most_keys) return false;
    return keys[i] && keys[i]->is_text() ? text_of(a.key[i]) < text_of(b.key[i]) : a.key[i] < b.key[i];
  };
  const auto end = groups.begin() + static_cast<ptrdiff_t>(std::min(groups.size(), most_rows));
  std::partial_sort(groups.begin(), end, groups.end(), comes_first);

  for (const Group& group : std::span(groups.begin(), end)) {
    Ranking::Row& row = ranking.rows.emplace_back(Ranking::Row{{}, group.count, group.sum});
    for (size_t i = 0; i < keys.size(); ++i) {
      if (!keys[i]) {
        row.keys.emplace_back(std::string(1, letter_of(static_cast<Kind>(group.key[i]))));
      } else if (keys[i]->is_text()) {
        row.keys.emplace_back(text_of(group.key[i]));
      } else {
        row.keys.emplace_back(group.key[i]);
      }
    }
  }
  return ranking;
}

int64_t key_of_class(const Key& key, const EventClass& type) {
  if (!key) return static_cast<int64_t>(type.kind);
  return (key->source == FieldSource::Name ? type.name : key->source == FieldSource::Op ? type.op : type.site).value;
}

}  // namespace

Ranking rank_events(const Trace& trace, const RankingQuestion& question, const Bitmap& among) {
  const std::vector<Key> keys = keys_of(trace, question);
  std::vector<Field> fields;
  for (const Key& key : keys) {
    if (key) fields.push_back(*key);
  }
  Key summed;
  if (question.summed) {
    summed = key_named(trace, *question.summed);
    if (!summed || summed->is_text()) throw InputError(fmt::format("'{}' is text, and has no sum", *question.summed));
    fields.push_back(*summed);
  }
  Groups groups = group_events(trace.view(columns_read(trace, fields)), keys, summed, among);
  return rank_groups(trace, keys, groups.all(), question.most_rows);
}

bool classes_answer(const Trace& trace, const RankingQuestion& question) {
  return !question.summed &&
         std::ranges::all_of(keys_of(trace, question), [](const Key& key) { return !key || key->is_text(); });
}

Ranking rank_classes(const Trace& trace, const RankingQuestion& question, const std::vector<uint64_t>& class_sizes) {
  const std::vector<Key> keys = keys_of(trace, question);
  Groups groups;
  for (size_t type = 0; type < class_sizes.size(); ++type) {
    GroupKey key{};
    for (size_t i = 0; i < keys.size(); ++i) key[i] = key_of_class(keys[i], trace.data().classes[type]);
    if (class_sizes[type] != 0) groups.add({key, class_sizes[type]});
  }
  return rank_groups(trace, keys, groups.all(), question.most_rows);
}

}  // namespace clew::survey
