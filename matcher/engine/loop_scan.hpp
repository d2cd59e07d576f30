// Solves a local loop for all events at once, however long its runs are. Inside a word its equations are repeated until
// nothing changes. Between words only a bit for each atom is carried. So each segment of words is solved alone, a scan
// finds what is carried into each, and that is added.
#pragma once

#include "matcher/engine/local_loops.hpp"
#include "matcher/engine/sweep_steps.hpp"

namespace clew::engine {

/// What a stretch of the trace carries out at its front, given what is carried in at its end.
struct Carrying {
  uint64_t passed_on;  ///< A byte for each atom that is carried in.
  uint64_t own;        ///< With nothing carried in.

  CLEW_INLINE uint64_t pass_on(uint64_t carried) const {
    uint64_t out = 0;
    for (; carried != 0; carried &= carried - 1) out |= passed_on >> 8 * lowest_one(carried) & 0xFF;
    return out;
  }
};

struct JoinCarrying {
  CLEW_HD Carrying operator()(const Carrying& behind, const Carrying& front) const {
    Carrying both{0, front.own | front.pass_on(behind.own)};
    for (unsigned atom = 0; atom < most_loop_atoms; ++atom) {
      both.passed_on |= front.pass_on(behind.passed_on >> 8 * atom & 0xFF) << 8 * atom;
    }
    return both;
  }
};

struct LoopEquations {
  enum class Pass : uint8_t {
    Own,    ///< Writes what the segment's own exits lead to.
    Probe,  ///< Only follows a carry.
    Add,    ///< Adds what a carry leads to.
  };

  const uint64_t* fitting[most_loop_atoms];
  uint64_t* taken[most_loop_atoms];
  AtomMask next[most_loop_atoms];
  AtomMask may_leave;
  unsigned atom_count;
  const uint64_t* exits;    ///< The cursors from which what follows the loop matches.
  const uint64_t* visible;  ///< Null if all are.
  const uint64_t* boundaries;
  size_t word_count;
  size_t segment_words;

  /// A carry has the atoms that can take the next visible event after the segment, or from its beginning on.
  template <Pass pass>
  CLEW_INLINE AtomMask solve_segment(size_t segment, AtomMask carry) const {
    const size_t first = segment * segment_words;
    size_t word = first + segment_words < word_count ? first + segment_words : word_count;
    while (word > first && (pass == Pass::Own || carry != 0)) carry = solve_word<pass>(--word, carry);
    return carry;
  }

  template <Pass pass>
  CLEW_INLINE AtomMask solve_word(size_t word, AtomMask carry) const {
    const uint64_t has_successor = ~word_of_successors(boundaries, word, word_count);
    const uint64_t hidden = visible != nullptr ? ~visible[word] : 0;
    const auto cursors_before = [&](uint64_t events, unsigned atom) {
      const uint64_t adjacent = (events >> 1 | uint64_t{carry} >> atom << 63) & has_successor;
      return hidden == 0 ? adjacent : spread_down(adjacent, hidden >> 1 & has_successor);
    };
    uint64_t takes[most_loop_atoms];
    uint64_t before[most_loop_atoms];
    for (unsigned atom = 0; atom < atom_count; ++atom) {
      takes[atom] = 0;
      before[atom] = cursors_before(0, atom);
    }
    for (uint64_t changed = 1; changed != 0;) {
      changed = 0;
      for (unsigned atom = atom_count; atom-- != 0;) {
        uint64_t going_on = pass == Pass::Own && (may_leave >> atom & 1) != 0 ? exits[word] : 0;
        for (uint64_t rest = next[atom]; rest != 0; rest &= rest - 1) going_on |= before[lowest_one(rest)];
        going_on &= fitting[atom][word];
        changed |= going_on ^ takes[atom];
        takes[atom] = going_on;
        before[atom] = cursors_before(going_on, atom);
      }
    }
    AtomMask out = 0;
    for (unsigned atom = 0; atom < atom_count; ++atom) {
      if (pass != Pass::Probe) taken[atom][word] = takes[atom] | (pass == Pass::Add ? taken[atom][word] : 0);
      out |= ((takes[atom] | (hidden & before[atom])) & 1) << atom;
    }
    return out;
  }
};

/// For each atom of the loop, those of its `fitting` events, which are all visible, from which a way through the loop
/// leads to one of `exits`.
template <class Executor>
std::vector<Bitmap> scan_loop(const Site<Executor>& site, const LocalLoop& loop, const std::vector<Bitmap>& fitting,
                              const Bitmap& exits, const uint64_t* visible) {
  using Pass = LoopEquations::Pass;
  const Executor& executor = site.executor;
  LoopEquations equations{};
  equations.atom_count = loop.atoms.size();
  equations.exits = exits.data();
  equations.visible = visible;
  equations.boundaries = site.trace().boundaries;
  equations.word_count = exits.size();
  equations.segment_words = Site<Executor>::on_host ? 64 : 8;  // A GPU needs many more to be busy.
  std::vector<Bitmap> taken;
  for (unsigned atom = 0; atom < equations.atom_count; ++atom) {
    equations.fitting[atom] = fitting[atom].data();
    equations.taken[atom] = taken.emplace_back(executor.template allocate<uint64_t>(exits.size())).data();
    equations.next[atom] = loop.atoms[atom].next;
    equations.may_leave |= unsigned{loop.atoms[atom].may_leave} << atom;
  }

  // The last segment comes first.
  const size_t segments = divide_up(exits.size(), equations.segment_words);
  const Buffer<Carrying> carryings = executor.template allocate<Carrying>(segments);
  Carrying* const carrying = carryings.data();
  executor.run_workers(segments, [=] CLEW_HD(size_t i) {
    const size_t segment = segments - 1 - i;
    carrying[i] = {0, equations.solve_segment<Pass::Own>(segment, 0)};
    for (unsigned atom = 0; atom < equations.atom_count; ++atom) {
      carrying[i].passed_on |= uint64_t{equations.solve_segment<Pass::Probe>(segment, 1U << atom)} << 8 * atom;
    }
  });
  executor.inclusive_scan(carryings, JoinCarrying());
  executor.run_workers(segments, [=] CLEW_HD(size_t i) {
    if (i != 0) equations.solve_segment<Pass::Add>(segments - 1 - i, carrying[i - 1].own);
  });
  return taken;
}

/// `scan_loop` on sets, with a quicker way for a loop of one atom.
template <class Executor>
std::vector<EventSet> taken_in_loop(const Site<Executor>& site, EventSets<Executor>& sets, const LocalLoop& loop,
                                    std::vector<EventSet> atoms, const EventSet& exits, const EventSet& visible) {
  const auto may_leave = [](const LocalLoop::Atom& atom) { return atom.may_leave; };
  if (sets.is_everything(exits) && std::ranges::all_of(loop.atoms, may_leave)) return atoms;
  if (atoms.size() == 1) {
    const EventSet open = sets.either(atoms[0], sets.without(sets.everything(), visible));
    return {sets.both(atoms[0], sets.of(before_run(site, sets.bits(sets.both(atoms[0], exits)), sets.bits(open))))};
  }
  std::vector<Bitmap> fitting;
  fitting.reserve(atoms.size());
  for (const EventSet& atom : atoms) fitting.push_back(sets.bits(atom));
  const Bitmap shown = sets.is_everything(visible) ? Bitmap() : sets.bits(visible);
  const std::vector<Bitmap> taken = scan_loop(site, loop, fitting, sets.bits(exits), shown.data());
  for (size_t i = 0; i < atoms.size(); ++i) atoms[i] = {atoms[i].classes, taken[i], true};
  return atoms;
}

}  // namespace clew::engine
