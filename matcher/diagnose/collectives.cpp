// Collectives whose members disagree. A communicator and a count name a call; in a trace without counts, a hyperedge
// does. Each call has a home in the team, to which all its parts are sent.

#include <algorithm>

#include "matcher/diagnose/rules.hpp"
#include "store/base/interrupt.hpp"
#include "store/trace/numbering.hpp"

namespace clew::diagnose {
namespace {

struct CallKey {
  int64_t comm;
  int64_t number;  ///< Below `absent`, it stands for a hyperedge.

  friend auto operator<=>(const CallKey&, const CallKey&) = default;
};

struct CallKeyHash {
  uint64_t operator()(const CallKey& key) const { return hash_on(hash_on(0, key.comm), key.number); }
};

/// What the members must agree on, in the order of their faults.
enum Aspect : uint8_t { OfOperation, OfRoot, OfReduction, OfDatatype, OfSize, AspectCount };

/// An event or, past the last of those, an open call.
struct Caller {
  EventNumber number = no_event().value;
  ClassId type{};  ///< For an open call, one of its own past the trace's.

  bool exists() const { return number != no_event().value; }
  friend auto operator<=>(const Caller&, const Caller&) = default;
};

/// What one event or open call says. An aspect on which it says nothing is absent.
struct Part {
  Caller id;
  CallKey key;
  Kind kind;
  bool finished;
  int64_t bytes;
  std::array<int64_t, AspectCount> aspects;
};

struct Call {
  Caller first{};
  std::array<int64_t, AspectCount> aspects{absent, absent, absent, absent, absent};
  std::array<int64_t, 2> totals{};  ///< By Side.
  std::array<Caller, 2> ends{};
  Aspect disagreement = AspectCount;
  bool finished = true;
};

/// Cases of one fault between callers of the same classes.
struct Verdict {
  Caller call;  ///< The first caller in the first case.
  Fault fault;
  bool doubtful;
  std::array<Caller, 2> callers;
  std::array<int64_t, 2> amounts{};
  uint64_t count = 1;
};

/// A rank as the member of a communicator.
struct Seat {
  int64_t comm = absent;
  Rank rank{};
  const Members* members = nullptr;
  int64_t* begun = nullptr;  ///< In the Attendance.
};

class CollectiveCheck {
 public:
  CollectiveCheck(const Run& run, Findings& findings) : run_(run), findings_(findings) {
    for (const EventClass& type : run.trace.data().classes) class_ops_.push_back(op_number(run.trace.text(type.op)));
  }

  Attendance check() {
    send_parts_home([&](const Part& part) { enter(part); });
    find_out_of_step();
    judge_calls();
    report_verdicts();
    gather_attendance();
    report_skipped();
    return std::move(attendance_);
  }

 private:
  int64_t op_number(const std::string& op) { return op_numbers_.try_emplace(op, op_numbers_.size()).first->second; }

  Party party(Caller id) const {
    const EventNumber events = run_.trace.event_count();
    return id.number < events ? run_.party(EventId{id.number})
                              : run_.party(run_.trace.notes().open_calls[id.number - events]);
  }

  /// By other bits of the hash than a Numbering takes.
  ranks::Rank home_of(const CallKey& key) const {
    return {static_cast<uint32_t>((CallKeyHash()(key) >> 8 & UINT32_MAX) * team_size_ >> 32)};
  }

  /// Calls `take` for each part at the home of its call, in any order.
  template <class Take>
  void send_parts_home(Take take) {
    ranks::Courier<Part, Take> courier(run_.team, take);
    const auto send = [&](const Part& part, Rank rank, const Operation& operation) {
      courier.send(home_of(part.key), completed(part, rank, operation));
    };
    for (const Process& process : run_.own.processes()) {
      throw_if_interrupted();
      for (EventId event = process.first; event.value < end_of(process); ++event.value) {
        const ClassId type = run_.own.class_id(event);
        const Operation& operation = run_.operation(type);
        if (operation.family != Family::Collective) continue;
        const std::optional<CallKey> key = key_of(event);
        if (!key) continue;
        send({{event.value, type},
              *key,
              run_.own.kind(event),
              failed_[event] != 1,
              bytes_[event],
              {class_ops_[type.value], roots_[event], reductions_[event], datatypes_[event], absent}},
             {process.rank}, operation);
      }
    }
    Caller id{run_.trace.event_count(), {static_cast<uint32_t>(class_ops_.size())}};
    for (const OpenCall& call : run_.trace.notes().open_calls) {
      const auto value = [&](const char* attribute) { return value_of(call, attribute); };
      if (run_.team.leads() && value("collective") >= 0) {
        send({id,
              {value("comm"), value("collective")},
              Kind::Multicast,
              false,
              value("bytes"),
              {op_number(call.op), value("root"), value("reduction"), value("datatype"), absent}},
             run_.rank_of(call.pid), operation_named(call.op));
      }
      ++id.number;
      ++id.type.value;
    }
    courier.finish();
  }

  std::optional<CallKey> key_of(EventId event) const {
    if (numbers_[event] >= 0) return CallKey{comms_[event], numbers_[event]};
    const EventClass& type = run_.own.class_of(event);
    if (type.linkage == Linkage::None) return std::nullopt;
    if (type.linkage == Linkage::Group) return CallKey{0, absent - 1 - run_.own.group(event).value};
    return CallKey{1, absent - 1 - static_cast<int64_t>(std::min(event, run_.own.partner(event)).value)};
  }

  /// A process mostly stays with one communicator, so the last is kept at hand.
  const Members& attend(const CallKey& key, Rank rank) {
    if (seat_.members == nullptr || seat_.comm != key.comm || seat_.rank != rank) {
      seat_ = {key.comm, rank, &run_.members(key.comm), &attendance_[key.comm][rank]};
    }
    *seat_.begun = std::max(*seat_.begun, std::min(key.number, INT64_MAX - 1) + 1);
    return *seat_.members;
  }

  /// Adds its size, scaled so that all members must have the same, and drops what need not agree.
  Part completed(Part part, Rank rank, const Operation& operation) {
    const Sizes sizes = operation.sizes;
    // Other tools count a collective's bytes in their own ways.
    const Members* const members = part.key.number >= 0 ? &attend(part.key, rank) : nullptr;
    const bool is_inter = members != nullptr && members->is_inter();
    if (part.bytes == 0 || sizes == Sizes::PairByPair || (is_inter && !operation.rooted) ||
        run_.is_opaque(part.aspects[OfDatatype])) {
      part.aspects[OfDatatype] = absent;
    }
    if (members == nullptr || part.bytes < 0 || part.bytes > INT64_MAX >> 25) return part;
    if (sizes == Sizes::Equal && (!is_inter || (operation.rooted && part.aspects[OfRoot] != absent))) {
      part.aspects[OfSize] = part.bytes;
    }
    if (is_inter || !members->known) return part;
    const auto count = static_cast<int64_t>(members->groups[0].size());
    const bool takes = part.kind == Kind::Receive;
    if (sizes == Sizes::RootHasAll) {
      part.aspects[OfSize] = part.bytes * (part.aspects[OfRoot] == rank.value ? 1 : count - 1);
    } else if (sizes == Sizes::TakeAll || sizes == Sizes::GiveAll) {
      part.aspects[OfSize] = part.bytes * (takes == (sizes == Sizes::TakeAll) ? 1 : count);
    } else if ((sizes == Sizes::TakeSum || sizes == Sizes::GiveSum) && part.finished && part.kind != Kind::User &&
               takes == (sizes == Sizes::TakeSum)) {
      part.aspects[OfSize] = part.bytes;
    }
    return part;
  }

  bool differ(Aspect aspect, int64_t value, int64_t other) const {
    if (value == other || value == absent || other == absent) return false;
    return aspect != OfDatatype || run_.fit(value, other) != TypeFit::Fits;
  }

  void enter(const Part& part) {
    const uint32_t index = keys_.number(part.key).value;
    if (index == calls_.size()) calls_.emplace_back();
    Call& call = calls_[index];
    call.first = std::min(call.first, part.id);
    for (uint8_t aspect = 0; aspect < call.disagreement; ++aspect) {
      if (call.aspects[aspect] == absent) call.aspects[aspect] = part.aspects[aspect];
      if (differ(Aspect{aspect}, call.aspects[aspect], part.aspects[aspect])) call.disagreement = Aspect{aspect};
    }
    call.finished = call.finished && part.finished;
    if (part.key.number < 0 || part.kind == Kind::User || !part.finished) return;
    const auto side = static_cast<size_t>(side_of(part.kind));
    call.totals[side] += std::clamp<int64_t>(part.bytes, 0, INT64_MAX - call.totals[side]);
    call.ends[side] = std::min(call.ends[side], part.id);
  }

  /// For the collectives in which each member has a size of its own.
  void compare_totals(const CallKey& key, const Call& call) {
    if (!call.finished || !run_.trace.data().complete || key.number < 0) return;
    const Sizes sizes = run_.operation(call.first.type).sizes;
    if (sizes < Sizes::TakeSum) return;
    std::array totals = call.totals;
    const bool one_has_all = sizes == Sizes::TakeSum || sizes == Sizes::GiveSum;
    if (one_has_all && call.aspects[OfSize] == absent) return;
    if (one_has_all) totals[sizes == Sizes::TakeSum ? 1 : 0] = call.aspects[OfSize];
    if (totals[0] == totals[1]) return;
    const auto end = [&](size_t side) { return call.ends[side].exists() ? call.ends[side] : call.first; };
    note({call.first, Fault::CollectiveTotal, false, {end(0), end(1)}, totals});
  }

  void note(const Verdict& verdict) {
    const auto [entry, is_new] = verdicts_.try_emplace(
        {verdict.fault, verdict.doubtful, verdict.callers[0].type, verdict.callers[1].type}, verdict);
    if (is_new) return;
    const uint64_t count = entry->second.count + verdict.count;
    if (verdict.call < entry->second.call) entry->second = verdict;
    entry->second.count = count;
  }

  /// Of each value in a call: who has it first, and how many do.
  using Votes = std::map<int64_t, std::pair<Caller, EventNumber>>;

  void count_votes(const Call& call, const Votes& votes) {
    const Aspect aspect = call.disagreement;
    const auto fewer = [](const auto& one, const auto& other) {
      return std::pair(one.second.second, other.second.first) < std::pair(other.second.second, one.second.first);
    };
    const auto& usual = *std::ranges::max_element(votes, fewer);
    const auto odd =
        std::ranges::find_if(votes, [&](const auto& vote) { return differ(aspect, vote.first, usual.first); });
    if (odd == votes.end()) return;
    note({.call = call.first,
          .fault = static_cast<Fault>(static_cast<uint8_t>(Fault::CollectiveOperation) + aspect),
          .doubtful = aspect == OfDatatype && run_.fit(odd->first, usual.first) == TypeFit::AsBytes,
          .callers = {odd->second.first, usual.second.first}});
  }

  /// Once the members call different operations, their later calls on that communicator are out of step too.
  void find_out_of_step() {
    const auto lower = [&](const CallKey& key) {
      int64_t& first = out_of_step_.try_emplace(key.comm, key.number).first->second;
      first = std::min(first, key.number);
    };
    for (size_t index = 0; index < calls_.size(); ++index) {
      if (calls_[index].disagreement == OfOperation && keys_.keys()[index].number >= 0) lower(keys_.keys()[index]);
    }
    std::vector<CallKey> firsts;
    firsts.reserve(out_of_step_.size());
    for (const auto& [comm, number] : out_of_step_) firsts.push_back({comm, number});
    for (const CallKey& key : ranks::gather_on_all(run_.team, std::move(firsts))) lower(key);
  }

  void judge_calls() {
    std::map<uint32_t, Votes> votes;
    for (uint32_t index = 0; index < calls_.size(); ++index) {
      const CallKey& key = keys_.keys()[index];
      if (const auto first = out_of_step_.find(key.comm); first != out_of_step_.end() && key.number > first->second)
        continue;
      if (calls_[index].disagreement == AspectCount) {
        compare_totals(key, calls_[index]);
      } else {
        votes.try_emplace(index);
      }
    }
    if (run_.team.sum(votes.size()) == 0) return;
    send_parts_home([&](const Part& part) {
      const auto call = votes.find(keys_.number(part.key).value);
      const int64_t value = call == votes.end() ? absent : part.aspects[calls_[call->first].disagreement];
      if (value == absent) return;
      auto& [first, count] = call->second[value];
      first = std::min(first, part.id);
      ++count;
    });
    for (const auto& [index, own] : votes) count_votes(calls_[index], own);
  }

  void report_verdicts() {
    std::vector<Verdict> verdicts;
    verdicts.reserve(verdicts_.size());
    for (const auto& [key, verdict] : verdicts_) verdicts.push_back(verdict);
    verdicts = ranks::gather_on_leader(run_.team, std::move(verdicts));
    std::ranges::sort(verdicts, {}, &Verdict::call);
    for (const Verdict& verdict : verdicts) {
      Finding finding{.fault = verdict.fault, .parties = {}, .count = verdict.count, .doubtful = verdict.doubtful};
      for (const size_t which : {0, 1}) {
        finding.parties.push_back(party(verdict.callers[which]));
        finding.parties.back().amount = static_cast<double>(verdict.amounts[which]);
      }
      findings_.add(std::move(finding));
    }
  }

  /// A rank, and the first call on a communicator that it has not begun.
  struct NextCall {
    Rank rank;
    CallKey key;
  };

  void gather_attendance() {
    std::vector<NextCall> own;
    for (const auto& [comm, begun] : std::exchange(attendance_, {})) {
      for (const auto& [rank, count] : begun) own.push_back({rank, {comm, count}});
    }
    seat_ = {};
    for (const auto& [rank, key] : ranks::gather_on_leader(run_.team, std::move(own))) {
      int64_t& begun = attendance_[key.comm][rank];
      begun = std::max(begun, key.number);
    }
  }

  void report_skipped() {
    std::vector<NextCall> of_those_gone;
    for (auto& [comm, begun] : attendance_) {
      const Members& members = run_.members(comm);
      if (!members.known) continue;
      for (const std::vector<Rank>& group : members.groups) {
        for (const Rank rank : group) {
          const int64_t next = begun[rank];  // The rules for a hang need an entry for every member.
          if (run_.has_left(rank) && !out_of_step_.contains(comm)) of_those_gone.push_back({rank, {comm, next}});
        }
      }
    }
    const auto first_callers = [&](std::span<const NextCall> asked) {
      std::vector<Caller> callers;
      for (const NextCall& next : asked) {
        const uint32_t index = keys_.number(next.key).value;
        callers.push_back(index < calls_.size() ? calls_[index].first : Caller{});
      }
      return callers;
    };
    const std::vector<Caller> callers = ranks::ask_at_once<NextCall>(
        run_.team, of_those_gone, [&](const NextCall& next) { return home_of(next.key); }, first_callers);
    for (size_t index = 0; index < callers.size(); ++index) {
      if (!callers[index].exists()) continue;
      findings_.add({.fault = Fault::CollectiveSkipped,
                     .parties = {party(callers[index]), {Pid{of_those_gone[index].rank.value}}},
                     .doubtful = run_.lacks_calls()});
    }
  }

  const Run& run_;
  Findings& findings_;
  const uint64_t team_size_ = run_.team.size();
  const Values comms_ = run_.values("comm"), numbers_ = run_.values("collective"), roots_ = run_.values("root"),
               reductions_ = run_.values("reduction"), datatypes_ = run_.values("datatype"),
               bytes_ = run_.values("bytes"), failed_ = run_.values("failed");
  std::map<std::string, int64_t> op_numbers_;
  std::vector<int64_t> class_ops_;
  Numbering<CallKey, Id<struct CallTag>, CallKeyHash> keys_;
  std::vector<Call> calls_;  ///< Those whose home this is.
  std::map<std::tuple<Fault, bool, ClassId, ClassId>, Verdict> verdicts_;
  std::map<int64_t, int64_t> out_of_step_;  ///< By communicator: the first call whose operations differ.
  Attendance attendance_;
  Seat seat_;
};

void compare_meetings(const Run& run, Findings& findings) {
  std::map<CallKey, const OpenCall*> firsts;
  for (const OpenCall& call : run.trace.notes().open_calls) {
    if (value_of(call, "meeting") == absent) continue;
    const OpenCall& first =
        *firsts.try_emplace({value_of(call, "comm"), value_of(call, "meeting")}, &call).first->second;
    if (first.op != call.op) findings.add({Fault::CollectiveOperation, {run.party(call), run.party(first)}});
  }
}

}  // namespace

Attendance check_collectives(const Run& run, Findings& findings) {
  if (run.team.leads()) compare_meetings(run, findings);
  const auto is_collective = [](const EventClass&, const Operation& call) { return call.family == Family::Collective; };
  if (!run.has_class(is_collective) && run.trace.notes().open_calls.empty()) return {};
  return CollectiveCheck(run, findings).check();
}

}  // namespace clew::diagnose
