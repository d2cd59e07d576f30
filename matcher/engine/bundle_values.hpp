// Conditions and blocks for a bundle of events at once.
#pragma once

#include <span>

#include "matcher/program/value_code.hpp"
#include "store/base/bundle.hpp"
#include "store/packed/block.hpp"

namespace clew::engine {

// A GPU sets a thread's stack aside for all the threads that it can hold, so these are small.
inline constexpr unsigned bundle_registers = 8;
inline constexpr unsigned bundle_waiting_operands = 4;

inline bool suit_bundles(std::span<const ValueStep> steps) {
  unsigned waiting = 0;
  for (const ValueStep& step : steps) {
    if (step.operand == ValueStep::Operand::Saved) --waiting;
    if (step.action == ValueStep::Action::SaveAndLoad && ++waiting > bundle_waiting_operands) return false;
  }
  return true;
}

/// The items agree in which registers are set, and in the kinds that the event in one can have.
struct BundleRegisters {
  const Bundle<int64_t>* values = nullptr;
  uint32_t set = 0;
  uint32_t kinds = 0;  ///< Four bits a register.
};

struct BundleValues {
  Bundle<int64_t> values{};
  Items defined = all_items;

  CLEW_INLINE Items holding() const {
    return defined & items_where([this](unsigned item) { return values[item] != 0; });
  }
};

CLEW_INLINE Bundle<int64_t> read_bundle(ColumnView column, const Bundle<EventNumber>& events) {
  if (column.width == 0) return {absent, absent, absent, absent};
  return packed::as_values(column.bytes, column.width, [&](const auto* cells) {
    Bundle<int64_t> values;
    for_items([&](unsigned item) { values[item] = int64_t{cells[events[item]]}; });
    return values;
  });
}

CLEW_INLINE Bundle<int64_t> read_bundle(const TraceView& trace, const VocabularyView& words, Field field,
                                        const Bundle<EventNumber>& events) {
  if (field.source == FieldSource::Recorded || field.source == FieldSource::Peer) {
    return read_bundle(field.source == FieldSource::Peer ? trace.peers : trace.attributes[field.id], events);
  }
  Bundle<int64_t> values;
  if (field.source == FieldSource::OwnPid) {
    // The items mostly lie on one process.
    const Process& first = trace.process_of({events[0]});
    for_items([&](unsigned item) {
      const bool near = events[item] - first.first.value < first.event_count;
      values[item] = near ? first.pid.value : trace.process_of({events[item]}).pid.value;
    });
  } else {
    for_items([&](unsigned item) { values[item] = read_field(trace, words, field, {events[item]}); });
  }
  return values;
}

/// The operand of a step, unless that is a saved value or a register that is not set.
CLEW_INLINE Bundle<int64_t> fetch_bundle(const TraceView& trace, const VocabularyView& words, const ValueStep& step,
                                         Bundle<EventNumber> events, const BundleRegisters& registers) {
  using Operand = ValueStep::Operand;
  if (step.operand == Operand::Constant) return {step.constant, step.constant, step.constant, step.constant};
  if (step.operand == Operand::Variable) return registers.values[step.slot];
  Field field = step.field;
  if (step.operand == Operand::CapturedField) {
    for_items([&](unsigned item) { events[item] = static_cast<EventNumber>(registers.values[step.slot][item]); });
    field = simplified(field, {static_cast<uint8_t>(registers.kinds >> 4 * step.slot & 0xF)});
  }
  return read_bundle(trace, words, field, events);
}

/// `evaluate` for each item. The code must suit bundles. An item that should skip some steps takes them too, and then
/// forgets that it did.
CLEW_INLINE BundleValues evaluate_bundle(const TraceView& trace, const VocabularyView& words, CodeId code,
                                         const Bundle<EventNumber>& own, const BundleRegisters& registers) {
  using Action = ValueStep::Action;
  using Operand = ValueStep::Operand;
  struct Skip {
    uint32_t through;
    int64_t value;
  };
  BundleValues result;
  Bundle<int64_t> saved[bundle_waiting_operands];
  unsigned saved_count = 0;
  Bundle<Skip> skips{};
  Items skipping = 0;
  for (uint32_t position = code.value;; ++position) {
    const ValueStep step = words.steps[position];
    Bundle<int64_t> operand = result.values;
    Items defined = all_items;
    if (step.operand == Operand::Saved) {
      result.values = saved[--saved_count];
    } else if (step.operand > Operand::OwnField && (registers.set >> step.slot & 1) == 0) {
      defined = 0;
    } else {
      operand = fetch_bundle(trace, words, step, own, registers);
    }

    if (step.action <= Action::SaveAndLoad) {
      if (step.action == Action::SaveAndLoad) saved[saved_count++] = result.values;
      result.values = operand;
    } else if (step.action < Action::SkipIfFalse) {
      specialised(step.action, [&](auto action) {
        defined &= items_where([&](unsigned item) {
          const Evaluation outcome = apply(action, result.values[item], operand[item]);
          result.values[item] = outcome.value;
          return outcome.defined;
        });
      });
    } else {
      skipping |= items_where([&](unsigned item) {
        if (has_item(skipping, item) || (result.values[item] != 0) != (step.action == Action::SkipIfTrue)) return false;
        skips[item] = {position + static_cast<uint32_t>(step.constant), result.values[item]};
        return true;
      });
    }
    result.defined &= defined | skipping;
    if (skipping != 0) {
      skipping = items_where([&](unsigned item) {
        if (!has_item(skipping, item)) return false;
        result.values[item] = skips[item].value;
        return skips[item].through != position;
      });
    }
    if (step.last) return result;
  }
}

}  // namespace clew::engine
