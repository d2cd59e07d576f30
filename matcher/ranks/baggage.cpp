#include "matcher/ranks/baggage.hpp"

#include "matcher/compile/dataflow.hpp"

namespace clew::ranks {
namespace {

using Operand = ValueStep::Operand;

template <class Visit>
void for_each_operand(const Program& program, const Instruction& instruction, Operand kind, Visit visit) {
  if (instruction.opcode != Opcode::Assign && instruction.opcode != Opcode::Assert) return;
  for (const ValueStep* step = &program.vocabulary->steps[instruction.argument];; ++step) {
    if (step->operand == kind) visit(*step);
    if (step->last) return;
  }
}

compile::Facts registers_read_as(const Program& program, Operand kind) {
  using compile::register_bit;
  return compile::flow_backward(program, [&](Address address, uint64_t live) {
    const Instruction& instruction = program.code[address];
    if (instruction.opcode == Opcode::Clear) return live & (register_bit(instruction.base) - 1);
    if (instruction.opcode == Opcode::Assign || (instruction.opcode == Opcode::Capture && instruction.certain))
      live &= ~register_bit(instruction.slot);
    for_each_operand(program, instruction, kind,
                     [&](const ValueStep& step) { live |= register_bit(instruction.base + step.slot); });
    return live;
  });
}

}  // namespace

Packer::Packer(const Program& program, const Division& division, const TraceView& share, const VocabularyView& words)
    : division_(division),
      share_(share),
      words_(words),
      live_events_(registers_read_as(program, Operand::CapturedField)),
      live_variables_(registers_read_as(program, Operand::Variable)) {
  for (const Instruction& instruction : program.code) {
    for_each_operand(program, instruction, Operand::CapturedField, [&](const ValueStep& step) {
      if (std::ranges::find(fields_, step.field) == fields_.end()) fields_.push_back(step.field);
    });
  }
}

Baggage Packer::pack(Address follow, Registers registers, const Keepsakes& keepsakes) const {
  const uint64_t wanted = registers.set & (live_events_[follow] | live_variables_[follow]);
  if (wanted == 0) return {};
  Baggage baggage{static_cast<int64_t>(wanted)};
  for (uint64_t rest = wanted; rest != 0; rest &= rest - 1) {
    const unsigned slot = lowest_one(rest);
    if (!has_bit(&live_events_[follow], slot)) {
      baggage.push_back(registers.values[slot]);
      continue;
    }
    const EventId event{static_cast<EventNumber>(registers.values[slot])};
    baggage.push_back(division_.in_trace(event).value);
    for (const Field field : fields_) baggage.push_back(read(field, event, keepsakes));
  }
  return baggage;
}

uint64_t Packer::unpack(Address follow, const Baggage& baggage, int64_t* registers, Keepsakes& keepsakes) const {
  keepsakes.clear();
  if (baggage.empty()) return 0;
  const int64_t* next = baggage.data();
  const auto set = static_cast<uint64_t>(*next++);
  for (uint64_t rest = set; rest != 0; rest &= rest - 1) {
    const unsigned slot = lowest_one(rest);
    registers[slot] = *next++;
    if (!has_bit(&live_events_[follow], slot)) continue;
    registers[slot] = division_.near({static_cast<EventNumber>(registers[slot])}).value;
    keepsakes.push_back(registers[slot]);
    keepsakes.insert(keepsakes.end(), next, next + fields_.size());
    next += fields_.size();
  }
  return set;
}

int64_t Packer::read(Field field, EventId event, const Keepsakes& keepsakes) const {
  if (event.value < share_.event_count) return read_field(share_, words_, field, event);
  size_t row = 0;
  while (std::cmp_not_equal(keepsakes.at(row), event.value)) row += 1 + fields_.size();
  return keepsakes[row + 1 + (std::ranges::find(fields_, field) - fields_.begin())];
}

}  // namespace clew::ranks
