// The bit-parallel engine. Whether the rest of a chain matches depends only on the instruction and the cursor, unless
// it uses variables or passes over events; and the order of trying decides which match is found, not whether there is
// one. So the set of cursors from which an instruction succeeds follows from the sets of its successors, 64 events to
// a word. Where that does not hold, the sweep assumes success: its answer is then a superset, which the backtracker
// narrows down.
//
// A loop is its own successor. One that stays on its process is solved by a scan, and one that leaves no choice by
// walking its routes. For any other, the first pass assumes that its next round succeeds, which bounds the starts from
// above. Later passes assume only what earlier ones have shown, and so rise to the answer from below.
#pragma once

#include "matcher/engine/estimate.hpp"
#include "matcher/engine/harmless_trips.hpp"
#include "matcher/engine/loop_scan.hpp"
#include "matcher/engine/route_walk.hpp"

namespace clew::engine {

/// The backtracker takes about as long over one start as a pass of the sweep over this many events.
inline constexpr uint64_t events_a_search = 64;

template <class Executor>
class Sweep {
 public:
  enum class Reach : uint8_t { FirstAtoms, Whole };

  Sweep(const Site<Executor>& site, EventSets<Executor>& sets, const Program& program,
        const std::vector<FilterIndex>& filters, Reach reach)
      : site_(site),
        sets_(sets),
        program_(program),
        filters_(filters),
        reach_(reach),
        harmless_(site, sets, program),
        local_loops_(program) {
    if (site.border == nullptr) route_loops_ = find_route_loops(program, site.host_trace);
    for (Address address = 0; address < program.code.size(); ++address) loops_ |= program.loops_back(address);
  }

  Bounds starts() {
    const Estimate above = from(0, true);
    if (above.exact && above.provisional) return rise_towards(above.events);
    const bool forks =
        program_.any([](const Instruction& step) { return step.opcode == Opcode::Split || opens_scope(step.opcode); });
    const bool fit = reach_ == Reach::Whole && steps_ <= most_steps && !forks;
    return {above.events, {}, above.exact, fit ? Atoms::Fit : Atoms::Untested};
  }

 private:
  using State = std::pair<Address, bool>;  ///< And whether the cursor is pinned.

  /// Each step is a pass over the trace, and the first few leave the backtracker little to do.
  static constexpr unsigned most_steps = 64;
  /// By then the passes have cost about what the backtracker would have.
  static constexpr unsigned most_rounds = 16;

  /// What a loop that comes back to its beginning finds there.
  struct Assumption {
    EventSet events;
    uint64_t size = 0;
    bool used = false;
  };

  Estimate unknown() const { return {sets_.everything(), false}; }

  Bounds rise_towards(const EventSet& possible) {
    const uint64_t most = sets_.count(possible);
    Bounds bounds{possible, sets_.nothing()};
    assumptions_.clear();
    rising_ = true;
    uint64_t open = most;
    uint64_t last_gain = most;
    for (unsigned round = 0; round < most_rounds && open != 0; ++round) {
      if (!fans_out_ && open * events_a_search < site_.host_trace.event_count()) break;
      std::erase_if(solved_, [](const auto& entry) { return entry.second.provisional; });
      std::erase_if(known_, [](const auto& entry) { return entry.second->provisional; });
      steps_ = 0;
      rose_ = false;
      const Estimate below = from(0, true);
      if (!below.exact) break;
      if (!rose_) return {below.events, {}, true};
      bounds.certain = below.events;
      const uint64_t gain = open - (most - sets_.count(below.events));
      open -= gain;
      // Long routes yield the same few starts in every round.
      const bool steady = gain != 0 && gain >= last_gain - last_gain / 8;
      if (steady && gain * most_rounds < open) break;
      last_gain = gain;
    }
    return open == 0 ? Bounds{possible, {}, true} : bounds;
  }

  Estimate from(Address address, bool pinned) {
    return program_.code[address].join ? once({address, pinned}) : compute(address, pinned);
  }

  /// One way of a fork. It may lie outside the loop that the next pass goes round again.
  Estimate branch(Address address, bool pinned) { return loops_ ? once({address, pinned}) : from(address, pinned); }

  Estimate once(State state) {
    const auto [entry, added] = known_.try_emplace(state);
    if (!added) return entry->second ? *entry->second : assume(state);
    entry->second = compute(state.first, state.second);
    const auto assumed = assumptions_.find(state);
    if (rising_ && assumed != assumptions_.end() && assumed->second.used) {
      const uint64_t size = sets_.count(entry->second->events);
      rose_ |= size != assumed->second.size;
      assumed->second = {entry->second->events, size};
    }
    return *entry->second;
  }

  Estimate assume(State state) {
    const auto entry =
        assumptions_.try_emplace(state, Assumption{rising_ ? sets_.nothing() : sets_.everything()}).first;
    entry->second.used = true;
    return {entry->second.events, true, true};
  }

  Estimate compute(Address address, bool pinned) {
    const Instruction& instruction = program_.code[address];
    if (instruction.opcode == Opcode::Accept) return {sets_.everything(), true};
    if (++steps_ > most_steps || (reach_ == Reach::FirstAtoms && !pinned)) return unknown();
    switch (instruction.opcode) {
      case Opcode::Take: return pinned ? taking(address) : moving_to(address);
      case Opcode::Jump: return from(instruction.argument, pinned);
      case Opcode::Split: return split(address, pinned);
      case Opcode::FollowAll:
      case Opcode::FollowAny: return follow(address, cursors(address));
      case Opcode::Trip: return trip(address, pinned);
      case Opcode::Not: return negation(address, pinned);
      case Opcode::Assign:
      case Opcode::Assert: {
        const Estimate rest = from(address + 1, pinned);
        return {rest.events, false, rest.provisional};
      }
      default: return from(address + 1, pinned);
    }
  }

  /// Of other events an estimate may say anything, for the atom before `address` leaves them out.
  EventSet cursors(Address address) const { return possible_cursors(site_, sets_, program_, address); }

  Estimate split(Address address, bool pinned) {
    // Where the chain may end here, what else it might take is of no account.
    const Address other = program_.code[address].argument;
    if (program_.code[other].opcode == Opcode::Accept) return from(other, pinned);
    Estimate first = branch(address + 1, pinned);
    if (first.is_final() && sets_.is_everything(first.events)) return first;
    const Estimate second = branch(other, pinned);
    return first.giving(sets_.either(first.events, second.events), second);
  }

  Estimate trip(Address address, bool pinned) {
    const Estimate body = branch(address + 1, pinned);
    const bool goes_on =
        reach_ == Reach::Whole ? harmless_.include(address, pinned) : !program_.code[address].passes_over;
    return provided(goes_on ? from(program_.code[address].argument, false) : unknown(), body);
  }

  Estimate provided(const Estimate& rest, const Estimate& body) {
    return rest.giving(sets_.both(rest.events, body.events), body);
  }

  Estimate negation(Address address, bool pinned) {
    const Estimate rest = from(program_.code[address].argument, pinned);
    return unless(rest, branch(address + 1, pinned));
  }

  Estimate unless(const Estimate& rest, const Estimate& body) {
    if (!body.is_final()) return {rest.events, false, rest.provisional};
    return rest.giving(sets_.without(rest.events, body.events));
  }

  const FilterIndex* filter_of(Address address) const {
    const uint32_t number = program_.code[address].argument;
    return number == no_filter ? nullptr : &filters_[number];
  }

  /// The free cursors whose next event the atom at `address` can take so that the rest matches.
  Estimate moving_to(Address address) {
    const Estimate taken = program_.code[address].join ? once({address, true}) : taking(address);
    return taken.giving(cursors_before(address, taken.events));
  }

  /// The free cursors whose next event for the atom at `address` is one of `taken`.
  EventSet cursors_before(Address address, const EventSet& taken) {
    if (taken.classes.empty()) return taken;
    const Bitmap ends = sets_.bits(taken);
    const FilterIndex* const filter = filter_of(address);
    if (filter == nullptr) return sets_.of(before_adjacent(site_, ends));
    if (filter->next_with_key.empty()) return sets_.of(before_visible(site_, ends, filter->view()));
    const Bitmap starts = sets_.own_bits(cursors(address));
    keep_before_same_key(site_, starts, ends, filter->view());
    return sets_.of(starts);
  }

  EventSet visible_to(Address address) const {
    const FilterIndex* const filter = filter_of(address);
    return filter != nullptr ? filter->visible : sets_.everything();
  }

  /// The events that the atom at `address` can take so that the rest matches.
  Estimate taking(Address address) {
    const EventSet visible = visible_to(address);
    if (const LocalLoop* const loop = local_loops_.around(address); loop != nullptr && can_solve(*loop)) {
      if (!solved_.contains(address)) scan(*loop, visible);
      return solved_.at(address);
    }
    if (const auto route = route_loops_.find(address); route != route_loops_.end() && can_solve(route->second)) {
      if (!solved_.contains(address)) solved_.insert_or_assign(address, walk(route->second));
      return solved_.at(address);
    }
    const Instruction& next = program_.code[address + 1];
    if (reach_ == Reach::Whole && is_follow(next.opcode)) return follow(address + 1, fitting(address, visible));
    const Estimate rest = from(address + 1, false);
    return rest.giving(fitting(address, sets_.both(visible, rest.events)));
  }

  /// Those of `among` that fit the atom at `address`. Later rounds do not test a condition again.
  EventSet fitting(Address address, const EventSet& among) {
    const AtomTest atom = program_.code[address].test;
    if (!rising_ || atom.condition.value == 0) return sets_.fitting(atom, among);
    if (!fitting_.contains(address)) fitting_.emplace(address, sets_.fitting(atom));
    return sets_.both(fitting_.at(address), among);
  }

  template <class Loop>
  bool can_solve(const Loop& loop) {
    return reach_ == Reach::Whole && std::ranges::all_of(loop.atoms, [&](const GuardedAtom& atom) {
             return std::ranges::all_of(atom.guards, [&](Address guard) { return harmless_.include(guard, false); });
           });
  }

  /// For each atom of a loop, the events that fit it and pass its guards. `rest` becomes as doubtful as they are.
  template <class Loop>
  std::vector<EventSet> passing_atoms(const Loop& loop, Estimate& rest) {
    rest.exact = rest.exact && !loop.has_blocks;
    std::vector<EventSet> atoms;
    for (const GuardedAtom& atom : loop.atoms) {
      Estimate passing = rest.giving(fitting(atom.address, visible_to(atom.address)));
      for (const Address guard : atom.guards) {
        const Estimate body = branch(guard + 1, false);
        passing = program_.code[guard].opcode == Opcode::Not ? unless(passing, body) : provided(passing, body);
      }
      rest = passing.giving(rest.events);
      atoms.push_back(passing.events);
    }
    steps_ += atoms.size();
    return atoms;
  }

  void scan(const LocalLoop& loop, const EventSet& visible) {
    Estimate rest = branch(loop.exit, false);
    std::vector<EventSet> atoms = passing_atoms(loop, rest);
    atoms = taken_in_loop(site_, sets_, loop, atoms, rest.events, visible);
    for (size_t i = 0; i < atoms.size(); ++i) solved_.insert_or_assign(loop.atoms[i].address, rest.giving(atoms[i]));
  }

  /// What the first atom of the loop can take.
  Estimate walk(const RouteLoop& loop) {
    Estimate rest = branch(loop.exit, loop.ends_with_follow);
    const std::vector<EventSet> atoms = passing_atoms(loop, rest);
    const auto round_to = [&](EventSet ends) {
      for (size_t i = atoms.size(); i-- != 0;) {
        const bool is_last = i + 1 == atoms.size();
        if (is_last ? loop.ends_with_follow : loop.atoms[i + 1].arrives) {
          ends = sends_to(site_, sets_, atoms[i], ends, true);
        } else {
          ends = sets_.both(atoms[i], is_last ? ends : cursors_before(loop.atoms[i + 1].address, ends));
        }
      }
      return ends;
    };
    const EventSet goals = round_to(rest.events);
    if (goals.classes.empty() || sets_.is_everything(rest.events)) return rest.giving(goals);
    const EventSet onward = sets_.without(round_to(sets_.everything()), goals);

    RouteMoves moves{};
    for (size_t i = 1; i <= atoms.size(); ++i) {
      const RouteLoop::Atom& atom = loop.atoms[i % atoms.size()];
      const FilterIndex* const filter = filter_of(atom.address);
      moves.moves[moves.count++] = {atom.arrives, filter != nullptr ? filter->view() : FilterView()};
      if (atom.arrives) site_.bring({column::links});
    }
    const Bitmap found = walk_routes(site_, moves, {sets_.bits(onward), sets_.bits(goals)});
    return rest.giving({atoms.front().classes, found, true});
  }

  /// Those of `among` from which the follow at `address` succeeds. Later rounds ask only about the sends that failed.
  Estimate follow(Address address, const EventSet& among) {
    const Estimate rest = from(address + 1, true);
    const bool every = program_.code[address].opcode == Opcode::FollowAll;
    fans_out_ |= !(among.classes & multicast_classes(site_.host_trace)).empty();
    if (!rising_) return rest.giving(sends_to(site_, sets_, among, rest.events, every));
    EventSet& found = followed_.try_emplace(address, sets_.nothing()).first->second;
    found = sets_.either(found, sends_to(site_, sets_, sets_.without(among, found), rest.events, every));
    return rest.giving(sets_.both(among, found));
  }

  const Site<Executor>& site_;
  EventSets<Executor>& sets_;
  const Program& program_;
  const std::vector<FilterIndex>& filters_;
  Reach reach_;
  HarmlessTrips<Executor> harmless_;
  LocalLoops local_loops_;
  std::map<Address, RouteLoop> route_loops_;
  bool loops_ = false;
  bool fans_out_ = false;  ///< A multicast is followed, so even one search can be long.
  unsigned steps_ = 0;
  std::map<State, std::optional<Estimate>> known_;  ///< Nothing while it is being computed.
  std::map<Address, Estimate> solved_;              ///< What atoms can take whose loops are scanned or walked.

  bool rising_ = false;
  bool rose_ = false;  ///< This pass has found more than it assumed.
  std::map<State, Assumption> assumptions_;
  std::map<Address, EventSet> fitting_;
  std::map<Address, EventSet> followed_;
};

}  // namespace clew::engine
