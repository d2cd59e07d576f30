#include "matcher/engine/routes.hpp"

namespace clew::engine {
namespace {

std::optional<RouteLoop> read_round(const Program& program, Address back) {
  RouteLoop loop{.atoms = {}, .exit = back + 1};
  bool followed = false;
  for (Address address = program.code[back].argument; address < back;) {
    const Instruction& step = program.code[address];
    if (step.opcode == Opcode::Split || step.opcode == Opcode::Jump) return std::nullopt;
    if (opens_scope(step.opcode)) {
      if (followed || loop.atoms.empty()) return std::nullopt;
      loop.atoms.back().guards.push_back(address);
    }
    if (is_follow(step.opcode) && std::exchange(followed, true)) return std::nullopt;
    if (step.opcode == Opcode::Take) loop.atoms.push_back({{address}, std::exchange(followed, false)});
    if (loop.atoms.size() > most_loop_atoms) return std::nullopt;
    loop.has_blocks |= step.opcode == Opcode::Assign || step.opcode == Opcode::Assert;
    address = opens_scope(step.opcode) ? step.argument : address + 1;
  }
  if (loop.atoms.empty() || (followed && loop.atoms.front().arrives)) return std::nullopt;
  loop.ends_with_follow = followed;
  loop.atoms.front().arrives |= followed;
  return loop;
}

bool follows_any_of(const ClassSet& classes, const Program& program, const RouteLoop& loop) {
  Address sender = loop.atoms.back().address;
  for (const RouteLoop::Atom& atom : loop.atoms) {
    if (atom.arrives && !(program.vocabulary->classes(program.code[sender].test.classes) & classes).empty())
      return true;
    sender = atom.address;
  }
  return false;
}

}  // namespace

ClassSet multicast_classes(const Trace& trace) {
  return ClassSet::where(trace, [](const EventClass& type) { return type.kind == Kind::Multicast; });
}

std::map<Address, RouteLoop> find_route_loops(const Program& program, const Trace& trace) {
  std::map<Address, RouteLoop> loops;
  for (Address back = 0; back < program.code.size(); ++back) {
    std::optional<RouteLoop> loop = program.loops_back(back) ? read_round(program, back) : std::nullopt;
    if (!loop || follows_any_of(multicast_classes(trace), program, *loop)) continue;
    const Address first = loop->atoms.front().address;
    loops.emplace(first, std::move(*loop));
  }
  return loops;
}

}  // namespace clew::engine
