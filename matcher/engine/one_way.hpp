// The search for a chain that has one way, on which the sweep has found every atom's event. Only its blocks are left to
// decide, which needs no stack, no memo and no budget.
#pragma once

#include "matcher/engine/program_view.hpp"
#include "matcher/engine/site.hpp"

namespace clew::engine {

/// Every follow must meet a pair.
CLEW_INLINE bool blocks_hold(const ProgramView& program, EventId at) {
  int64_t registers[max_registers];
  uint64_t set = 0;
  bool pinned = true;
  for (const Instruction* next = program.code;; ++next) {
    const Instruction& step = *next;
    if (step.opcode == Opcode::Take) {
      if (std::exchange(pinned, false)) continue;
      at = step.argument == no_filter ? EventId{at.value + 1} : program.filters[step.argument].next_of_some(at);
    } else if (step.opcode == Opcode::Capture) {
      if (!step.certain && !fits(program.trace, program.words, step.test, at)) continue;
      registers[step.slot] = static_cast<int64_t>(at.value);
      set |= uint64_t{1} << step.slot;
    } else if (step.opcode == Opcode::Assign || step.opcode == Opcode::Assert) {
      const Registers own{registers + step.base, set >> step.base % 64};
      const Evaluation result = evaluate(program.trace, program.words, {step.argument}, no_event(), own);
      if (step.opcode == Opcode::Assert ? !result.holds() : !result.defined) return false;
      if (step.opcode == Opcode::Assert) continue;
      registers[step.slot] = result.value;
      set |= uint64_t{1} << step.slot;
    } else if (is_follow(step.opcode)) {
      at = program.trace.partner(at);
      pinned = true;
    } else if (step.opcode == Opcode::Clear) {
      set &= (uint64_t{1} << step.base) - 1;
    } else if (step.opcode == Opcode::Jump) {
      next = program.code + step.argument - 1;
    } else {
      return true;
    }
  }
}

template <class Executor>
void keep_where_blocks_hold(const Site<Executor>& site, const ProgramView& program, const Bitmap& starts) {
  site.executor.sift_bits(starts, [=] CLEW_HD(EventNumber start) { return blocks_hold(program, {start}); });
}

}  // namespace clew::engine
