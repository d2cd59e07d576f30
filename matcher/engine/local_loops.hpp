// Finds the loops that stay on one process, and writes each as a small automaton whose states are its atoms.
#pragma once

#include <map>

#include "matcher/program/program.hpp"

namespace clew::engine {

inline constexpr unsigned most_loop_atoms = 8;

/// A bit for each atom of a loop.
using AtomMask = uint8_t;

struct GuardedAtom {
  Address address;
  std::vector<Address> guards = {};  ///< The side trips and negations that stand right after it.
};

struct LocalLoop {
  struct Atom : GuardedAtom {
    AtomMask next = 0;  ///< The atoms that may take the next event.
    bool may_leave = false;
  };

  std::vector<Atom> atoms;  ///< All under one filter, which has no `per`.
  Address exit = 0;
  bool has_blocks = false;
};

class LocalLoops {
 public:
  explicit LocalLoops(const Program& program);

  /// The outermost local loop that has the atom at `address`, or null.
  const LocalLoop* around(Address address) const;

 private:
  std::vector<LocalLoop> loops_;
  std::map<Address, size_t> by_atom_;
};

}  // namespace clew::engine
