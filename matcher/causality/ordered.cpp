// CommonPast visits the matches in an order in which a later one cannot happen before an earlier one. So two matches
// are ordered exactly if, on each process, the earlier one's last event lies in the later one's common past. That is
// asked for each process apart, and only of the latest event so far, so no pair of matches is ever looked at.

#include "matcher/causality/ordered.hpp"

#include <algorithm>
#include <atomic>
#include <boost/container_hash/hash.hpp>
#include <queue>
#include <unordered_map>

#include "matcher/causality/common_past.hpp"
#include "matcher/program/columns.hpp"
#include "store/base/cpu_executor.hpp"

namespace clew::causality {
namespace {

/// The matches of X, and then those of Y.
struct Matches {
  struct Match {
    EventId start;
    uint32_t key;
  };

  EventGroups groups;
  std::vector<Match> list;
  uint32_t left_count = 0;
  uint32_t key_count = 0;
  uint64_t comparable = 0;  ///< Matches of X that have a match of Y to be compared with.

  bool is_left(GroupNumber match) const { return match.value < left_count; }
  EventId start(GroupNumber match) const { return list[match.value].start; }
};

Matches list_matches(Engine& engine, const Expectation& expectation) {
  const Ordering& ordering = expectation.ordering;
  const TraceView& trace = ordering.trace->view(columns_read(*ordering.trace, ordering.per));
  std::unordered_map<std::vector<int64_t>, uint32_t, boost::hash<std::vector<int64_t>>> keys;
  std::vector<int64_t> key(ordering.per.size());
  Matches matches;
  for (const bool left : {true, false}) {
    const Program& chain = *expectation.chains[left ? 0 : 1];
    engine.list(chain, UINT64_MAX, [&](const MatchBatch& batch) {
      for (const MatchBatch::Entry& match : batch.matches) {
        std::ranges::transform(ordering.per, key.begin(), [&](Field field) {
          return read_field(trace, chain.vocabulary->view(), field, match.start);
        });
        const auto entry = left ? keys.try_emplace(key, keys.size()).first : keys.find(key);
        if (entry == keys.end()) continue;
        matches.list.push_back({match.start, entry->second});
        matches.groups.add(trace, batch.events(match));
      }
    });
    if (left) matches.left_count = static_cast<uint32_t>(matches.list.size());
  }
  matches.key_count = static_cast<uint32_t>(keys.size());

  struct Rights {
    uint32_t count = 0;
    EventId last_start{};
  };
  std::vector<Rights> rights(keys.size());
  for (const auto& [start, number] : std::span(matches.list).subspan(matches.left_count)) {
    rights[number] = {rights[number].count + 1, start};
  }
  for (const auto& [start, number] : std::span(matches.list).first(matches.left_count)) {
    matches.comparable += rights[number].count > (rights[number].last_start == start ? 1U : 0U) ? 1 : 0;
  }
  return matches;
}

/// The last event of a match on one process.
struct Tail {
  EventId event;
  GroupNumber match;

  friend bool operator<(const Tail& a, const Tail& b) {
    return std::tie(a.event, a.match) < std::tie(b.event, b.match);
  }
};

/// For each match of X, one of Y that it is not ordered with, and an event of the earlier of the two that shows it.
class Clashes {
 public:
  Clashes(const Matches& matches, EventNumber events)
      : tail_bits_(std::bit_width(events) + 1), found_(matches.left_count, none) {
    const uint64_t most = std::min<uint64_t>(UINT32_MAX, none >> tail_bits_);
    if (matches.list.size() > most)
      throw LimitError("on a trace of this length, ordered compares at most " + std::to_string(most) + " matches");
  }

  /// Any thread may call it. The smallest is kept, so the answer does not depend on the threads.
  void offer(GroupNumber left, GroupNumber right, EventId tail, bool tail_is_left) {
    const uint64_t packed = uint64_t{right.value} << tail_bits_ | uint64_t{tail.value} << 1 | (tail_is_left ? 1 : 0);
    const std::atomic_ref kept(found_[left.value]);
    for (uint64_t seen = kept; packed < seen && !kept.compare_exchange_weak(seen, packed);) {
    }
  }

  void report(const Matches& matches, Verdict& verdict) const {
    for (uint32_t left = 0; left < found_.size(); ++left) {
      const uint64_t packed = found_[left];
      if (packed == none || verdict.violations.count++ >= Sample::most) continue;
      verdict.violations.first.push_back(matches.start({left}));
      verdict.clashes.push_back({matches.start({left}),
                                 matches.start({static_cast<uint32_t>(packed >> tail_bits_)}),
                                 {static_cast<EventNumber>(packed % (uint64_t{1} << tail_bits_) >> 1)},
                                 (packed & 1) != 0});
    }
  }

 private:
  static constexpr uint64_t none = UINT64_MAX;

  unsigned tail_bits_;
  std::vector<uint64_t> found_;
};

/// The matches so far of one key, on one process.
class Lane {
 public:
  explicit Lane(uint32_t column) : column_(column) {}
  uint32_t column() const { return column_; }

  void add(const Matches& matches, Tail tail) {
    if (matches.is_left(tail.match)) return lefts_.push(tail);
    if (!rights_[0] || *rights_[0] < tail) {
      rights_ = {tail, rights_[0]};
    } else if (!rights_[1] || *rights_[1] < tail) {
      rights_[1] = tail;
    }
  }

  /// Events from `bound` on do not happen before all of `match`.
  void compare(const Matches& matches, GroupNumber match, EventId bound, Clashes& clashes) {
    const auto same_start = [&](Tail tail) { return matches.start(tail.match) == matches.start(match); };
    if (matches.is_left(match)) {
      const std::optional<Tail>& latest = rights_[rights_[0] && same_start(*rights_[0]) ? 1 : 0];
      if (latest && latest->event >= bound) clashes.offer(match, latest->match, latest->event, false);
      return;
    }
    std::optional<Tail> twin;
    for (; !lefts_.empty() && lefts_.top().event >= bound; lefts_.pop()) {
      if (same_start(lefts_.top())) {
        twin = lefts_.top();
      } else {
        clashes.offer(lefts_.top().match, match, lefts_.top().event, true);
      }
    }
    if (twin) lefts_.push(*twin);
  }

 private:
  uint32_t column_;
  std::array<std::optional<Tail>, 2> rights_;  ///< The two latest, since one may have the start of the match of X.
  std::priority_queue<Tail> lefts_;            ///< Those not yet found at fault.
};

void compare_on(std::span<const ProcessIndex> processes, const Matches& matches, const CommonPast& past,
                Clashes& clashes) {
  std::vector<std::vector<Lane>> lanes_by_key(matches.key_count);
  past.replay(processes, [&](GroupNumber match, std::span<const EventId> bounds) {
    std::vector<Lane>& lanes = lanes_by_key[matches.list[match.value].key];
    for (Lane& lane : lanes) lane.compare(matches, match, bounds[lane.column()], clashes);
    for (const Stretch& stretch : matches.groups.of(match)) {
      if (stretch.process < processes.front() || stretch.process > processes.back()) continue;
      const auto column =
          static_cast<uint32_t>(std::ranges::lower_bound(processes, stretch.process) - processes.begin());
      auto lane = std::ranges::lower_bound(lanes, column, {}, &Lane::column);
      if (lane == lanes.end() || lane->column() != column) lane = lanes.emplace(lane, column);
      lane->add(matches, {stretch.last, match});
    }
  });
}

std::vector<ProcessIndex> processes_of(const TraceView& trace, const EventGroups& groups) {
  std::vector<bool> used(trace.process_count);
  for (uint32_t group = 0; group < groups.size(); ++group) {
    for (const Stretch& stretch : groups.of({group})) used[stretch.process.value] = true;
  }
  std::vector<ProcessIndex> processes;
  for (uint32_t process = 0; process < trace.process_count; ++process) {
    if (used[process]) processes.push_back({process});
  }
  return processes;
}

}  // namespace

Verdict check_ordered(Engine& engine, const Expectation& expectation) {
  constexpr size_t widest = 128;
  const TraceView& trace = expectation.ordering.trace->view({column::links});
  const Matches matches = list_matches(engine, expectation);
  Verdict verdict;
  verdict.checked = matches.comparable;
  if (verdict.checked == 0) return verdict;

  Clashes clashes(matches, trace.event_count);
  const CommonPast past(trace, matches.groups);
  const std::vector<ProcessIndex> processes = processes_of(trace, matches.groups);
  const size_t width = past.replay_width(widest);
  CpuExecutor().run_workers(divide_up(processes.size(), width), [&](size_t block) {
    const std::span<const ProcessIndex> rest = std::span(processes).subspan(block * width);
    compare_on(rest.first(std::min(width, rest.size())), matches, past, clashes);
  });
  clashes.report(matches, verdict);
  verdict.passed = verdict.violations.count == 0;
  return verdict;
}

}  // namespace clew::causality
