// Conditions and blocks as code for an accumulator, and its evaluation on either processor.
#pragma once

#include "store/trace/trace_view.hpp"

namespace clew {

/// Variables and events named by `attr(E)` that one chain can hold at a time.
inline constexpr unsigned max_registers = 64;
/// Left operands that one value can keep waiting, as in `a + (b + (c + ...`.
inline constexpr unsigned max_waiting_operands = 32;

/// Where a set of event classes, one bit a class, begins in the vocabulary's words.
using ClassSetId = Id<struct ClassSetTag>;
/// Where a value's code begins in the vocabulary. 0 is no code.
using CodeId = Id<struct CodeTag>;

enum class FieldSource : uint8_t {
  Recorded,
  OwnPid,
  OwnIndex,
  SenderPid,
  ReceiverPid,
  Peer,
  Fanout,
  Fanin,
  Rank,
  PeerRank,
  Name,  ///< The three texts are read as their TextId.
  Op,
  Site,
  InClassSet,  ///< 1 or 0: a comparison with a quoted pattern, decided beforehand for each class.
};

/// Something that can be read off an event.
struct Field {
  FieldSource source = FieldSource::Recorded;
  uint32_t id = 0;  ///< An AttributeId or a ClassSetId.

  friend bool operator==(Field, Field) = default;

  constexpr bool is_text() const {
    return source == FieldSource::Name || source == FieldSource::Op || source == FieldSource::Site;
  }
};

/// A set of kinds of event.
struct Kinds {
  uint8_t bits = 0;

  static constexpr Kinds only(Kind kind) { return {static_cast<uint8_t>(1U << static_cast<unsigned>(kind))}; }
  static constexpr Kinds all() { return {0b1111}; }
  constexpr bool overlaps(Kinds other) const { return (bits & other.bits) != 0; }
  constexpr bool has(Kind kind) const { return overlaps(only(kind)); }
};

/// The simplest way to read `field` off an event of one of these kinds: `spid` and `rpid` are `pid` or `peer`.
constexpr Field simplified(Field field, Kinds kinds) {
  if (field.source != FieldSource::SenderPid && field.source != FieldSource::ReceiverPid) return field;
  const bool sends = !kinds.has(Kind::Receive) && !kinds.has(Kind::User);
  if (!sends && kinds.bits != Kinds::only(Kind::Receive).bits) return field;
  return {sends == (field.source == FieldSource::SenderPid) ? FieldSource::OwnPid : FieldSource::Peer};
}

struct ValueStep {
  enum class Action : uint8_t {
    // With an operand.
    Load,
    SaveAndLoad,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Min,
    Max,
    Abs,
    // Skip `constant` steps.
    SkipIfFalse,
    SkipIfTrue,
  };
  enum class Operand : uint8_t {
    Constant,
    OwnField,       ///< `field` of the event that a condition is about.
    CapturedField,  ///< `field` of the event in register `slot`.
    Variable,       ///< Register `slot`.
    Saved,          ///< The accumulator, whose place the value saved last then takes.
  };

  Action action = Action::Load;
  Operand operand = Operand::Constant;
  uint8_t slot = 0;
  bool last = false;
  Field field = {};
  int64_t constant = 0;
};

/// What an atom asks of an event.
struct AtomTest {
  ClassSetId classes{};
  CodeId condition{};
};

struct Registers {
  const int64_t* values = nullptr;
  uint64_t set = 0;
};

struct Evaluation {
  int64_t value;
  bool defined;  ///< False after a division by zero, a shift out of range, or a read of something not set.

  CLEW_HD bool holds() const { return defined && value != 0; }
};

struct VocabularyView {
  const uint64_t* class_sets = nullptr;
  const ValueStep* steps = nullptr;

  CLEW_INLINE bool contains(ClassSetId set, ClassId type) const { return has_bit(class_sets + set.value, type.value); }
};

// `Events` is a TraceView, or something that reads like one.

template <class Events>
CLEW_HD inline int64_t read_derived_field(const Events& trace, FieldSource source, EventId event) {
  switch (source) {
    case FieldSource::OwnIndex: return static_cast<int64_t>(trace.place(event).index);
    case FieldSource::Fanout: return trace.hyperedge_size(event, Side::Targets);
    case FieldSource::Fanin: return trace.hyperedge_size(event, Side::Sources);
    case FieldSource::Rank: return trace.process_of(event).rank;
    case FieldSource::PeerRank: return trace.rank_of({trace.peer(event)});
    case FieldSource::Name: return trace.class_of(event).name.value;
    case FieldSource::Op: return trace.class_of(event).op.value;
    case FieldSource::Site: return trace.class_of(event).site.value;
    default: return trace.process_of(event).pid.value;
  }
}

template <class Events>
CLEW_INLINE int64_t read_field(const Events& trace, const VocabularyView& words, Field field, EventId event) {
  if (field.source == FieldSource::Recorded) return trace.recorded(event, {field.id});
  if (field.source == FieldSource::Peer) return trace.peer(event);
  if (field.source == FieldSource::InClassSet) return words.contains({field.id}, trace.class_id(event)) ? 1 : 0;
  if (field.source == FieldSource::SenderPid || field.source == FieldSource::ReceiverPid) {
    const Kind kind = trace.kind(event);
    if (kind == Kind::User) return absent;
    if (is_send(kind) != (field.source == FieldSource::SenderPid)) return trace.peer(event);
  }
  return read_derived_field(trace, field.source, event);
}

/// `/` and `%` round down. The divisor -1 is apart because INT64_MIN / -1 traps.
CLEW_HD inline Evaluation divide(int64_t dividend, int64_t divisor, bool remainder_wanted) {
  if (divisor == 0) return {0, false};
  if ((dividend | divisor) >> 32 == 0) {  // Several times quicker, on either processor.
    const auto small_dividend = static_cast<uint32_t>(dividend);
    const auto small_divisor = static_cast<uint32_t>(divisor);
    return {remainder_wanted ? small_dividend % small_divisor : small_dividend / small_divisor, true};
  }
  if (divisor == -1) return {remainder_wanted ? 0 : static_cast<int64_t>(0 - static_cast<uint64_t>(dividend)), true};
  const int64_t remainder = dividend % divisor;
  const bool rounded_up = remainder != 0 && (remainder < 0) != (divisor < 0);
  if (remainder_wanted) return {rounded_up ? remainder + divisor : remainder, true};
  return {dividend / divisor - (rounded_up ? 1 : 0), true};
}

CLEW_INLINE Evaluation apply(ValueStep::Action action, int64_t a, int64_t b) {
  using Action = ValueStep::Action;
  const auto left = static_cast<uint64_t>(a);
  const auto right = static_cast<uint64_t>(b);
  switch (action) {
    case Action::Add: return {static_cast<int64_t>(left + right), true};
    case Action::Subtract: return {static_cast<int64_t>(left - right), true};
    case Action::Multiply: return {static_cast<int64_t>(left * right), true};
    case Action::Divide:
    case Action::Modulo: return divide(a, b, action == Action::Modulo);
    case Action::ShiftLeft: return {static_cast<int64_t>(left << right % 64), right < 64};
    case Action::ShiftRight: return {a >> right % 64, right < 64};
    case Action::BitAnd: return {a & b, true};
    case Action::BitOr: return {a | b, true};
    case Action::BitXor: return {a ^ b, true};
    case Action::Equal: return {a == b, true};
    case Action::NotEqual: return {a != b, true};
    case Action::Less: return {a < b, true};
    case Action::LessEqual: return {a <= b, true};
    case Action::Greater: return {a > b, true};
    case Action::GreaterEqual: return {a >= b, true};
    case Action::Min: return {a < b ? a : b, true};
    case Action::Max: return {a > b ? a : b, true};
    case Action::Abs: return {static_cast<int64_t>(a < 0 ? 0 - left : left), true};
    default: return {b, true};
  }
}

/// Calls `run` with an action from `first` to `last` as a constant, so that a loop in it is compiled once for each.
template <ValueStep::Action first = ValueStep::Action::Add, ValueStep::Action last = ValueStep::Action::Abs, class Run>
CLEW_INLINE void specialised(ValueStep::Action action, const Run& run) {
  using Action = ValueStep::Action;
  constexpr int middle = (static_cast<int>(first) + static_cast<int>(last)) / 2;
  if constexpr (first == last) {
    run(std::integral_constant<Action, first>());
  } else if (action <= static_cast<Action>(middle)) {
    specialised<first, static_cast<Action>(middle)>(action, run);
  } else {
    specialised<static_cast<Action>(middle + 1), last>(action, run);
  }
}

template <class Events>
CLEW_INLINE Evaluation evaluate(const Events& trace, const VocabularyView& words, CodeId code, EventId own,
                                Registers registers) {
  using Action = ValueStep::Action;
  using Operand = ValueStep::Operand;
  int64_t saved[max_waiting_operands];
  unsigned saved_count = 0;
  int64_t accumulator = 0;
  for (const ValueStep* step = words.steps + code.value;; ++step) {
    int64_t operand = step->constant;
    if (step->operand == Operand::Saved) {
      operand = accumulator;
      accumulator = saved[--saved_count];
    } else if (step->operand != Operand::Constant) {
      operand = own.value;
      if (step->operand != Operand::OwnField) {
        if ((registers.set >> step->slot & 1) == 0) return {0, false};
        operand = registers.values[step->slot];
      }
      if (step->operand != Operand::Variable) {
        operand = read_field(trace, words, step->field, {static_cast<EventNumber>(operand)});
      }
    }

    if (step->action <= Action::SaveAndLoad) {
      if (step->action == Action::SaveAndLoad) saved[saved_count++] = accumulator;
      accumulator = operand;
    } else if (step->action < Action::SkipIfFalse) {
      const Evaluation result = apply(step->action, accumulator, operand);
      if (!result.defined) return result;
      accumulator = result.value;
    } else if ((accumulator != 0) == (step->action == Action::SkipIfTrue)) {
      step += operand;
    }
    if (step->last) return {accumulator, true};
  }
}

template <class Events>
CLEW_HD inline bool condition_holds(const Events& trace, const VocabularyView& words, CodeId code, EventId event) {
  return evaluate(trace, words, code, event, {}).holds();
}

template <class Events>
CLEW_INLINE bool fits(const Events& trace, const VocabularyView& words, AtomTest atom, EventId event) {
  return words.contains(atom.classes, trace.class_id(event)) &&
         (atom.condition.value == 0 || condition_holds(trace, words, atom.condition, event));
}

}  // namespace clew
