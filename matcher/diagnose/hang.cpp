// A run that did not end well: who died, who waits for a rank that is gone, and who waits in a circle.
//
// The wait-for graph has a node for each rank, which needs any of its threads; for each thread, which needs all or any
// of its calls; and for each call. The calls of one collective, and the wildcards of one communicator, share a node
// that waits for the ranks, so the graph grows with the ranks and not with their square.

#include <algorithm>

#include "matcher/diagnose/leftovers.hpp"
#include "matcher/diagnose/rules.hpp"
#include "matcher/diagnose/wait_graph.hpp"

namespace clew::diagnose {
namespace {

using Node = WaitGraph::Node;
using Needs = WaitGraph::Needs;

/// The ranks of which a call needs all, or any.
struct Crowd {
  Node node;
  Needs needs;
  std::vector<Rank> ranks;
  std::optional<Rank> dead = {}, left = {}, busy = {};  ///< The first of each.
  size_t present = 0;                                   ///< Those that are neither dead nor have left.
};

struct Wait {
  const OpenCall* call;
  const OpenCall* head;
  Crowd* crowd;
  Node node;
};

struct Thread {
  const OpenCall* head = nullptr;  ///< The call in which it stands or polls.
  Node node{};
  std::vector<Wait> waits = {};  ///< None if it can go on.
};

class Hang {
 public:
  Hang(const Run& run, const Leftovers& leftovers, const Attendance& attendance, Findings& findings)
      : run_(run), leftovers_(leftovers), attendance_(attendance), findings_(findings) {}

  void check() {
    std::map<Pid, std::vector<const OpenCall*>> calls;
    for (const OpenCall& call : run_.trace.notes().open_calls) {
      if (value_of(call, "before_init") == 1 || value_of(call, "after_finalize") == 1) {
        findings_.add({Fault::StrayCall, {run_.party(call)}});
        continue;
      }
      if (call.state != OpenCall::State::Posted || value_of(call, "awaited") == 1) calls[call.pid].push_back(&call);
    }
    for (const auto& [pid, own] : calls) add_thread(run_.rank_of(pid), own);
    report_deaths();
    link_ranks();
    report_deadlocks(report_direct_waits());
  }

 private:
  enum class Reason : uint8_t { Peer, Wildcard, Collective, Meeting };

  Node node_of(Rank rank) {
    const auto [entry, is_new] = rank_nodes_.try_emplace(rank);
    if (is_new) entry->second = graph_.add(Needs::Any);
    return entry->second;
  }

  template <class List>
  Crowd* crowd_for(Reason reason, int64_t first, int64_t second, List list) {
    const auto [entry, is_new] = crowds_.try_emplace({reason, first, second});
    const Needs needs = reason == Reason::Wildcard ? Needs::Any : Needs::All;
    if (is_new) entry->second = {graph_.add(needs), needs, list()};
    return entry->second.ranks.empty() ? nullptr : &entry->second;
  }

  std::vector<Rank> absent_from(int64_t comm, int64_t collective) const {
    std::vector<Rank> ranks;
    for (const auto& [rank, begun] : attendance_.at(comm)) {
      if (begun <= collective) ranks.push_back(rank);
    }
    return ranks;
  }

  std::vector<Rank> laggards_of(int64_t comm) const {
    const auto note = run_.trace.notes().communicators.find(comm);
    std::vector<Rank> ranks;
    if (note == run_.trace.notes().communicators.end()) return ranks;
    for (const int64_t rank : note->second.laggards) ranks.push_back({rank});
    std::ranges::sort(ranks);
    return ranks;
  }

  /// Null if the call has all that it needs, or the trace does not say what that is.
  Crowd* awaited_by(const OpenCall& call) {
    const Rank own = run_.rank_of(call.pid);
    const int64_t comm = value_of(call, "comm");
    if (const int64_t number = value_of(call, "collective"); number >= 0) {
      return crowd_for(Reason::Collective, comm, number, [&] { return absent_from(comm, number); });
    }
    if (value_of(call, "meeting") != absent) {
      Crowd* const laggards = crowd_for(Reason::Meeting, comm, 0, [&] { return laggards_of(comm); });
      return laggards != nullptr && !std::ranges::binary_search(laggards->ranks, own) ? laggards : nullptr;
    }
    if (value_of(call, "receiving") == 1) {
      if (leftovers_.served().contains(&call)) return nullptr;
    } else {
      const std::optional<EventId> send = run_.party(call).event;
      if (!send || operation_named(call.op).mode == SendMode::Buffered || !leftovers_.is_unwanted(*send))
        return nullptr;
    }
    if (const int64_t peer = value_of(call, "peer"); peer != absent) {
      return crowd_for(Reason::Peer, peer, 0, [&] { return std::vector{run_.rank_of({peer})}; });
    }
    const Members& members = run_.members(comm);
    const size_t group = members.peers_of(own);
    return crowd_for(Reason::Wildcard, comm, static_cast<int64_t>(group), [&] { return members.groups[group]; });
  }

  void add_thread(Rank rank, const std::vector<const OpenCall*>& calls) {
    Thread thread{calls.front()};
    bool needs_all = true;
    bool one_is_met = false;
    for (const OpenCall* call : calls) {
      if (call->state == OpenCall::State::Polling ? call->op != "testall"
                                                  : call->op == "waitany" || call->op == "waitsome") {
        needs_all = false;
      }
      if (operation_named(call->op).family == Family::Completion) continue;
      if (Crowd* const awaited = awaited_by(*call)) {
        thread.waits.push_back({call, thread.head, awaited, graph_.add(Needs::All)});
      } else {
        one_is_met = true;
      }
    }
    if (one_is_met && !needs_all) thread.waits.clear();
    thread.node = graph_.add(needs_all || thread.waits.empty() ? Needs::All : Needs::Any);
    for (const Wait& wait : thread.waits) {
      graph_.link(thread.node, wait.node);
      graph_.link(wait.node, wait.crowd->node);
      waits_[wait.node] = wait;
    }
    threads_[rank].push_back(std::move(thread));
  }

  /// A launcher kills all ranks once one has failed. Those that were waiting for another are not taken for the cause.
  void report_deaths() {
    std::map<Fault, std::vector<Party>> suspects;
    std::vector<Party> all;
    for (const int64_t number : run_.trace.notes().failed_ranks) {
      const auto threads = threads_.find({number});
      if (threads == threads_.end()) {
        suspects[Fault::Died].push_back({Pid{number}});
        continue;
      }
      for (const Thread& thread : threads->second) {
        const OpenCall& call = *thread.head;
        all.push_back(run_.party(call));
        if (!thread.waits.empty() || call.op == "finalize") continue;
        // The recorder keeps no arguments of a call whose peer, tag or communicator is not valid.
        const bool invalid =
            operation_named(call.op).is_message() && value_of(call, "comm") == absent && call.op != "mrecv";
        suspects[call.op == "abort" ? Fault::Aborted
                 : invalid          ? Fault::InvalidCall
                                    : Fault::Died]
            .push_back(all.back());
      }
    }
    if (suspects.empty()) {
      const auto is_leaving = [](const Party& party) { return party.call->op == "finalize"; };
      if (!std::ranges::all_of(all, is_leaving)) std::erase_if(all, is_leaving);
      if (!all.empty()) findings_.add({Fault::Died, all});
      return;
    }
    const auto& [fault, parties] = *suspects.begin();
    for (const Party& party : parties) {
      dead_.insert(run_.rank_of(party.pid));
      if (fault != Fault::Died) findings_.add({fault, {party}});
    }
    if (fault == Fault::Died) findings_.add({fault, parties});
  }

  void link_ranks() {
    for (auto& [key, crowd] : crowds_) {
      for (const Rank rank : crowd.ranks) {
        graph_.link(crowd.node, node_of(rank));
        const bool dead = dead_.contains(rank);
        const bool left = run_.has_left(rank);
        if (dead && !crowd.dead) crowd.dead = rank;
        if (left && !crowd.left) crowd.left = rank;
        if (dead || left) continue;
        if (!threads_.contains(rank) && !crowd.busy) crowd.busy = rank;
        ++crowd.present;
      }
    }
    const Node free = graph_.add(Needs::All);
    for (const auto& [rank, threads] : threads_) node_of(rank);
    for (const auto& [rank, node] : rank_nodes_) {
      if (dead_.contains(rank) || run_.has_left(rank)) continue;
      const auto threads = threads_.find(rank);
      if (threads == threads_.end()) {
        graph_.link(node, free);
      } else {
        for (const Thread& thread : threads->second) graph_.link(node, thread.node);
      }
    }
  }

  std::optional<NearMiss> near_miss_of(const Party& party) const {
    if (value_of(*party.call, "receiving") == 1) return leftovers_.near_miss_of_receive(party);
    return party.event && operation_named(party.call->op).is_message() ? leftovers_.near_miss_of_send(party)
                                                                       : std::nullopt;
  }

  Party party_of_wait(const Wait& wait) const {
    Party party = run_.party(*wait.call);
    party.awaited_in = wait.head;
    return party;
  }

  void report_wait(Fault fault, const Wait& wait, Rank awaited) {
    Finding* const finding = findings_.add({fault, {party_of_wait(wait), {Pid{awaited.value}}}});
    if (finding != nullptr) finding->near_miss = near_miss_of(finding->parties[0]);
  }

  /// Returns the ranks whose fate is explained.
  std::vector<Node> report_direct_waits() {
    const std::vector<bool> stuck = graph_.stuck({});
    std::vector<Node> explained;
    for (const auto& [rank, threads] : threads_) {
      if (dead_.contains(rank) || run_.has_left(rank)) continue;
      for (const Thread& thread : threads) {
        const Family family = operation_named(thread.head->op).family;
        const bool is_modelled =
            (family != Family::Other && family != Family::Device) || value_of(*thread.head, "meeting") != absent;
        if (!is_modelled && thread.waits.empty()) findings_.add({Fault::WaitsForUnknown, {run_.party(*thread.head)}});
        for (const Wait& wait : thread.waits) {
          const Crowd& crowd = *wait.crowd;
          const size_t itself = std::ranges::binary_search(crowd.ranks, rank) ? 1 : 0;
          const bool hopeless = (crowd.dead || crowd.left) && (crowd.needs == Needs::All || crowd.present <= itself);
          if (stuck[thread.node.value] && hopeless) {
            report_wait(crowd.dead ? Fault::WaitsForDead : Fault::WaitsForLeft, wait,
                        crowd.dead ? *crowd.dead : *crowd.left);
            explained.push_back(node_of(rank));
          } else if (crowd.busy && run_.trace.notes().failed_ranks.empty()) {
            report_wait(Fault::WaitsForBusy, wait, *crowd.busy);
          }
        }
      }
    }
    for (const auto& [rank, node] : rank_nodes_) {
      if (dead_.contains(rank)) explained.push_back(node);
    }
    return explained;
  }

  /// The calls on one circle through a knot.
  std::vector<Party> circle_in(const std::vector<Node>& knot) const {
    const auto is_inside = [&](Node node) { return std::ranges::binary_search(knot, node); };
    std::map<Node, size_t> seen;
    std::vector<Party> path;
    for (Node node = *std::ranges::find_if(knot, [&](Node any) { return waits_.contains(any); });;) {
      if (const auto wait = waits_.find(node); wait != waits_.end()) {
        if (const auto [entry, is_new] = seen.try_emplace(node, path.size()); !is_new) {
          return {path.begin() + static_cast<ptrdiff_t>(entry->second), path.end()};
        }
        path.push_back(party_of_wait(wait->second));
      }
      // A wildcard waits for its own rank too, which says little.
      const Node own = rank_nodes_.at(run_.rank_of(path.back().pid));
      const std::vector<Node>& awaited = graph_.awaited_by(node);
      const auto next = std::ranges::find_if(awaited, [&](Node other) { return other != own && is_inside(other); });
      node = next == awaited.end() ? own : *next;
    }
  }

  void report_deadlocks(const std::vector<Node>& explained) {
    constexpr size_t most_near_misses_sought = 16;
    const std::vector<bool> stuck = graph_.stuck(explained);
    std::map<Rank, size_t> threads_of_rank;
    for (const Process& process : run_.processes()) threads_of_rank[{process.rank}] += run_.is_stream(process) ? 0 : 1;
    for (const Pid ended : run_.trace.notes().ended_threads) {
      if (size_t& count = threads_of_rank[run_.rank_of(ended)]; count != 0) --count;
    }
    double stuck_ranks = 0;
    bool has_other_threads = false;  // One of them may yet send.
    for (const auto& [rank, threads] : threads_) {
      if (!stuck[node_of(rank).value] || run_.has_left(rank)) continue;
      ++stuck_ranks;
      has_other_threads = has_other_threads || threads_of_rank[rank] > threads.size();
    }
    for (const std::vector<Node>& knot : graph_.knots(stuck)) {
      Finding* const finding = findings_.add(
          {.fault = Fault::Deadlock, .parties = circle_in(knot), .amount = stuck_ranks, .doubtful = has_other_threads});
      if (finding == nullptr) continue;
      for (size_t i = 0; !finding->near_miss && i < std::min(finding->parties.size(), most_near_misses_sought); ++i) {
        finding->near_miss = near_miss_of(finding->parties[i]);
      }
    }
  }

  const Run& run_;
  const Leftovers& leftovers_;
  const Attendance& attendance_;
  Findings& findings_;
  WaitGraph graph_;
  std::map<Rank, Node> rank_nodes_;
  std::map<std::tuple<Reason, int64_t, int64_t>, Crowd> crowds_;
  std::map<Rank, std::vector<Thread>> threads_;
  std::map<Node, Wait> waits_;
  std::set<Rank> dead_;
};

}  // namespace

void check_hang(const Run& run, const Leftovers& leftovers, const Attendance& attendance, Findings& findings) {
  if (!run.team.leads()) return;  // It reads the notes, and hardly any event.
  const Notes& notes = run.trace.notes();
  if (!notes.open_calls.empty() || !notes.failed_ranks.empty()) Hang(run, leftovers, attendance, findings).check();
}

}  // namespace clew::diagnose
