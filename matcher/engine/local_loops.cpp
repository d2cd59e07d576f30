#include "matcher/engine/local_loops.hpp"

#include <set>

namespace clew::engine {
namespace {

std::optional<LocalLoop> collect_atoms(const Program& program, Address back) {
  constexpr unsigned most_instructions = 64;
  LocalLoop loop{.atoms = {}, .exit = back + 1};
  bool after_atom = false;
  Address address = program.code[back].argument;
  for (unsigned seen = 0; address < back; ++seen) {
    const Instruction& step = program.code[address];
    after_atom = after_atom && !step.join && step.opcode != Opcode::Split && step.opcode != Opcode::Jump;
    if (seen == most_instructions || is_follow(step.opcode) || (opens_scope(step.opcode) && !after_atom))
      return std::nullopt;
    if (opens_scope(step.opcode)) loop.atoms.back().guards.push_back(address);
    if (step.opcode == Opcode::Take) {
      loop.atoms.push_back({{address}});
      after_atom = true;
    }
    loop.has_blocks |= step.opcode == Opcode::Assign || step.opcode == Opcode::Assert;
    address = opens_scope(step.opcode) ? step.argument : address + 1;
  }
  return loop;
}

bool has_one_plain_filter(const Program& program, const LocalLoop& loop) {
  const uint32_t filter = program.code[loop.atoms.front().address].argument;
  return (filter == no_filter || program.filters[filter].per.empty()) &&
         std::ranges::all_of(loop.atoms,
                             [&](const auto& atom) { return program.code[atom.address].argument == filter; });
}

void link_atom(const Program& program, LocalLoop& loop, LocalLoop::Atom& atom) {
  std::set<Address> seen;
  for (std::vector<Address> open{atom.address + 1}; !open.empty();) {
    const Address address = open.back();
    open.pop_back();
    if (!seen.insert(address).second) continue;
    const auto reached = std::ranges::find(loop.atoms, address, &LocalLoop::Atom::address);
    if (address == loop.exit) {
      atom.may_leave = true;
    } else if (reached != loop.atoms.end()) {
      atom.next |= 1U << (reached - loop.atoms.begin());
    } else if (opens_scope(program.code[address].opcode)) {
      open.push_back(program.code[address].argument);
    } else {
      program.for_each_successor(address, [&](Address next) { open.push_back(next); });
    }
  }
}

}  // namespace

LocalLoops::LocalLoops(const Program& program) {
  for (Address back = 0; back < program.code.size(); ++back) {
    if (!program.loops_back(back)) continue;
    std::optional<LocalLoop> loop = collect_atoms(program, back);
    if (!loop || loop->atoms.empty() || loop->atoms.size() > most_loop_atoms) continue;
    if (!has_one_plain_filter(program, *loop)) continue;
    for (LocalLoop::Atom& atom : loop->atoms) {
      link_atom(program, *loop, atom);
      by_atom_[atom.address] = loops_.size();  // An outer loop ends later.
    }
    loops_.push_back(std::move(*loop));
  }
}

const LocalLoop* LocalLoops::around(Address address) const {
  const auto found = by_atom_.find(address);
  return found == by_atom_.end() ? nullptr : &loops_[found->second];
}

}  // namespace clew::engine
