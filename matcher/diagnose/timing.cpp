// Where the run's time went: the late senders, and the critical path.

#include <algorithm>

#include "matcher/diagnose/rules.hpp"
#include "store/trace/numbering.hpp"

namespace clew::diagnose {
namespace {

constexpr size_t most_listed = 3;
/// Of the critical path's length: less is not worth a line.
constexpr double least_share = 0.01;

/// A sum of times, and the events of its largest term. The order of adding does not matter.
struct Cost {
  uint64_t total = 0;
  uint64_t count = 0;
  int64_t largest = -1;
  uint64_t turn = 0;  ///< Of equal terms, the one with the lowest counts as the largest.
  EventId event{};
  EventId source{};

  void add(const Cost& other) {
    total += std::min(other.total, UINT64_MAX - total);
    count += other.count;
    if (other.largest < largest || (other.largest == largest && other.turn >= turn)) return;
    std::tie(largest, turn, event, source) = std::tie(other.largest, other.turn, other.event, other.source);
  }
  void add(int64_t time, uint64_t its_turn, EventId at, EventId from = {}) {
    add({static_cast<uint64_t>(time), 1, time, its_turn, at, from});
  }
  double amount() const { return static_cast<double>(total); }
};

struct Lateness {
  ClassId send;
  ClassId receive;
  ProcessIndex sender;

  friend auto operator<=>(const Lateness&, const Lateness&) = default;
};

struct LatenessHash {
  uint64_t operator()(const Lateness& key) const {
    return hash_on(hash_on(0, uint64_t{key.send.value} << 32 | key.receive.value), key.sender.value);
  }
};

template <class Key>
struct Charge {
  Key key;
  Cost cost;
};

/// Gives the leader the sums of all members' charges.
template <class Key>
std::map<Key, Cost> add_up(const Run& run, std::vector<Charge<Key>> charges) {
  std::map<Key, Cost> sums;
  for (const auto& [key, cost] : ranks::gather_on_leader(run.team, std::move(charges))) sums[key].add(cost);
  return sums;
}

template <class Key>
std::map<Key, Cost> add_up_table(const Run& run, const std::vector<Cost>& costs) {
  std::vector<Charge<Key>> charges;
  for (Key key{0}; key.value < costs.size(); ++key.value) {
    if (costs[key.value].count != 0) charges.push_back({key, costs[key.value]});
  }
  return add_up(run, std::move(charges));
}

/// An event and its time. Of several at one time, the first offered stays.
struct Latest {
  EventId event = no_event();
  int64_t time = 0;

  void offer(const Latest& other) {
    if (other.event != no_event() && (event == no_event() || other.time > time)) *this = other;
  }
  static Latest of(const std::vector<Latest>& all) {
    Latest latest;
    for (const Latest& other : all) latest.offer(other);
    return latest;
  }
};

class Timing {
 public:
  Timing(const Run& run, Findings& findings) : run_(run), findings_(findings), last_sources_(run.outline.group_count) {
    const auto own_last = [&](GroupId group) {
      Latest last;
      run.own.for_each_member(group, Side::Sources, [&](EventId source) { last.offer({source, times_[source]}); });
      return last;
    };
    fold_groups(run, own_last, [&](GroupId group, const std::vector<Latest>& lasts) {
      last_sources_[group.value] = Latest::of(lasts).event;
    });
  }

  void report() {
    const std::map<Lateness, Cost> waits = measure_waits();
    report_late_senders(waits, report_critical_path());
  }

 private:
  struct Sending {
    int64_t time;
    ClassId type;
  };

  /// It goes back along the critical path.
  struct Walker {
    EventId at;
    int64_t time;
    EventId from = no_event();
    ClassId from_type{};
    uint64_t turn = 0;
  };

  /// Also fills `awaits_foreign_`.
  std::map<Lateness, Cost> measure_waits() {
    if (!durations_.exist() && run_.team.is_alone()) return {};
    if (!run_.team.is_alone()) awaits_foreign_ = CpuExecutor().zeroed<uint64_t>(words_for(run_.own.count()));
    struct alignas(64) Waits {
      Numbering<Lateness, Id<struct LatenessTag>, LatenessHash> keys;
      std::vector<Cost> costs;
      EventNumber process_end = 0;
      int64_t counted_until = 0;  ///< The receives of one wait share its time.
    };
    const std::vector<Stretch> stretches = own_stretches(run_);
    std::vector<Waits> found(stretches.size());
    const auto count = [&](size_t stretch, EventId event, EventId source, const Sending& sending) {
      if (!run_.own.has(source) && sending.time >= time_ready(event))
        set_shared_bit(awaits_foreign_.data(), run_.own.offset(event));
      if (durations_[event] < 0 || times_[event] < 0) return;
      Waits& waits = found[stretch];
      if (event.value >= waits.process_end) {
        waits.process_end = run_.outline.process_end(event);
        waits.counted_until = 0;
      }
      const int64_t began = std::max(times_[event] - durations_[event], waits.counted_until);
      const int64_t sent = std::min(sending.time, times_[event]);
      if (sent <= began) return;
      waits.counted_until = sent;
      const auto key = waits.keys.number({sending.type, run_.own.class_id(event), run_.outline.process_index(source)});
      waits.costs.resize(waits.keys.size());
      waits.costs[key.value].add(sent - began, event.value, event, source);
    };
    scan_with_sources(
        run_, stretches, [&](EventId event) { return last_source(event); },
        [&](EventId source) { return Sending{time_sent(source), run_.own.class_id(source)}; }, count);
    std::vector<Charge<Lateness>> charges;
    for (const Waits& waits : found) {
      for (size_t key = 0; key < waits.costs.size(); ++key)
        charges.push_back({waits.keys.keys()[key], waits.costs[key]});
    }
    return add_up(run_, std::move(charges));
  }

  void report_late_senders(const std::map<Lateness, Cost>& waits, double length) const {
    std::map<std::pair<ClassId, ClassId>, Finding> by_sites;
    for (const auto& [key, cost] : waits) {
      Finding& finding = by_sites.try_emplace({key.send, key.receive}, Finding{Fault::LateSender, {}, 0}).first->second;
      finding.amount += cost.amount();
      finding.count += cost.count;
      if (!finding.parties.empty() && finding.parties[0].amount >= cost.amount()) continue;
      finding.parties = {run_.party(cost.source), run_.party(cost.event)};
      finding.parties[0].amount = cost.amount();
    }

    for (size_t listed = 0; listed < most_listed && !by_sites.empty(); ++listed) {
      const auto worst = std::ranges::max_element(by_sites, {}, [](const auto& entry) { return entry.second.amount; });
      if (worst->second.amount < least_share * length) return;
      findings_.add(std::move(by_sites.extract(worst).mapped()));
    }
  }

  /// Goes back from the last event, and over to the sender wherever a receive had to wait. The leader gets the path's
  /// length.
  double report_critical_path() const {
    Latest last;
    for (const Process& process : run_.own.processes()) {
      if (const EventId own{end_of(process) - 1}; process.event_count != 0) last.offer({own, times_[own]});
    }
    last = Latest::of(ranks::gather_on_all(run_.team, std::vector{last}));
    std::vector<Cost> by_class(run_.trace.data().classes.size());
    std::vector<Cost> by_process(run_.outline.process_count);
    const Walker first = walk(run_, Walker{last.event, last.time}, [&](Walker& walker) {
      const EventId event = walker.at;
      if (times_[event] >= 0 && times_[event] < walker.time) {
        const int64_t passed = std::exchange(walker.time, times_[event]) - times_[event];
        const int64_t working = std::min(passed, end_time(event) - walker.time);
        by_class[run_.own.class_id(event).value].add(working, walker.turn++, event);
        by_class[walker.from_type.value].add(passed - working, walker.turn++, walker.from);
        by_process[run_.outline.process_index(walker.from).value].add(passed, 0, {});
      }
      const EventId before = cause_of(event);
      if (before != no_event()) walker = {before, walker.time, event, run_.own.class_id(event), walker.turn};
      return before != no_event();
    });
    std::map<ClassId, Cost> classes = add_up_table<ClassId>(run_, by_class);
    const std::map<ProcessIndex, Cost> processes = add_up_table<ProcessIndex>(run_, by_process);
    if (processes.empty()) return 0;

    const auto total = [](const auto& entry) { return entry.second.total; };
    const auto& [main, spent] = *std::ranges::max_element(processes, {}, total);
    Finding path{.fault = Fault::CriticalPath,
                 .parties = {run_.party(first.at),
                             run_.party(last.event),
                             {run_.processes()[main.value].pid, {}, nullptr, spent.amount()}},
                 .amount = static_cast<double>(last.time - first.time)};
    for (size_t listed = 0; listed < most_listed && !classes.empty(); ++listed) {
      const Cost cost = classes.extract(std::ranges::max_element(classes, {}, total)).mapped();
      if (listed != 0 && cost.amount() < least_share * path.amount) break;
      path.parties.push_back(run_.party(cost.event));
      path.parties.back().amount = cost.amount();
    }
    findings_.add(path);
    return path.amount;
  }

  /// The event before it on the critical path, or `no_event()`.
  EventId cause_of(EventId event) const {
    if (const EventId source = last_source(event); source != no_event()) {
      const bool waited = run_.own.has(source) ? time_sent(source) >= time_ready(event)
                                               : has_bit(awaits_foreign_.data(), run_.own.offset(event));
      if (waited) return source;
    }
    return run_.outline.predecessor_count(event) == 0 ? no_event() : EventId{event.value - 1};
  }

  /// When its process began to wait for a receive.
  int64_t time_ready(EventId event) const {
    if (durations_[event] >= 0 && times_[event] >= 0) return times_[event] - durations_[event];
    return run_.outline.predecessor_count(event) == 0 ? absent : end_time({event.value - 1});
  }

  /// A kernel, or any other user event, lasts beyond its time.
  int64_t end_time(EventId event) const {
    const bool lasts = run_.own.kind(event) == Kind::User && times_[event] >= 0;
    return times_[event] + (lasts ? std::clamp<int64_t>(durations_[event], 0, INT64_MAX - times_[event]) : 0);
  }

  /// A stream answers its host's call as soon as its work is done, which may be long before it is asked.
  int64_t time_sent(EventId send) const {
    const bool answers = run_.operation(send).family == Family::Device && durations_[send] == absent &&
                         run_.outline.predecessor_count(send) != 0;
    return answers ? end_time({send.value - 1}) : times_[send];
  }

  EventId last_source(EventId event) const {
    const EventClass& type = run_.own.class_of(event);
    if (type.kind != Kind::Receive || type.linkage == Linkage::None) return no_event();
    return type.linkage == Linkage::Pair ? run_.own.partner(event) : last_sources_[run_.own.group(event).value];
  }

  const Run& run_;
  Findings& findings_;
  const Values times_ = run_.values("time"), durations_ = run_.values("duration");
  std::vector<EventId> last_sources_;  ///< By group.
  Bitmap awaits_foreign_;              ///< The own receives that had to wait for another member's send.
};

}  // namespace

void measure_timing(const Run& run, Findings& findings) {
  if (run.trace.event_count() == 0) return;
  if (!run.values("time").exist()) return find_longest_chain(run, findings);
  Timing(run, findings).report();
}

}  // namespace clew::diagnose
