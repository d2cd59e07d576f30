// A GPU's search for short matches. A warp takes a bundle of starts a thread down one way of the chain after another,
// so no thread strays. It asks only whether there is a match, and then the order of the ways is free. There is no memo,
// and the stack is small: what takes long is left undecided.
#pragma once

#include "matcher/engine/bundle_values.hpp"
#include "matcher/engine/lockstep.hpp"
#include "matcher/program/program.hpp"

namespace clew::engine {

inline bool suits_bundles(const Program& program) {
  return program.register_count <= bundle_registers && suit_bundles(program.vocabulary->steps) &&
         !program.any([](const Instruction& step) { return step.passes_over; });
}

/// What a search keeps in memory. A GPU holds the rest in registers only if it lies apart from these.
struct BundleStack {
  static constexpr unsigned most_frames = 8;

  /// What the items on one way share.
  struct Way {
    Address address;
    uint32_t kinds;
    uint8_t set;
    uint8_t guarded;  ///< The registers whose values an open choice or scope will need again.
    bool pinned;
  };

  struct Frame {
    enum Kind : uint8_t { Choice, Trip, Negation, Write };

    Kind kind;
    uint8_t items;
    uint8_t accepted;        ///< In the scope around it.
    uint8_t slot;            ///< Of a Write.
    Way way;                 ///< On which the items go on.
    Bundle<int64_t> values;  ///< Their cursors, or the register's earlier values.
  };

  Frame frames[most_frames];
  Bundle<int64_t> registers[bundle_registers];
};

/// The chain must suit bundles. An item that follows a message to a group is left undecided. The cursor of one that has
/// failed stays on some event, so that reading needs no test.
class BundleSearch {
 public:
  struct Result {
    Items matched;
    Items undecided;
  };

  CLEW_INLINE BundleSearch(const ProgramView& program, Atoms atoms, BundleStack& stack,
                           const Bundle<EventNumber>& starts, Items items)
      : program_(program), atoms_(atoms), stack_(stack), at_(starts), alive_(items) {}

  CLEW_INLINE Result run() {
    for (unsigned steps = 0; steps < most_steps; ++steps) {
      while (!any_in_warp(alive_)) {
        if (depth_ == 0) return {accepted_ & ~given_up_, given_up_};
        pop();
      }
      if (depth_ + 2 > BundleStack::most_frames) break;
      execute(program_.code[way_.address++]);
    }
    for (; depth_ != 0; --depth_) {
      const Frame& frame = stack_.frames[depth_ - 1];
      alive_ |= frame.items;
      if (frame.kind == Frame::Trip || frame.kind == Frame::Negation) accepted_ = frame.accepted;
    }
    return {accepted_ & ~given_up_, (alive_ & ~accepted_) | given_up_};
  }

 private:
  using Frame = BundleStack::Frame;

  /// Past these, the backtracker's memo is the better bet.
  static constexpr unsigned most_steps = 128;

  /// It pushes two frames at most.
  CLEW_INLINE void execute(const Instruction& step) {
    if (step.opcode == Opcode::Take) move(step);
    const BundleValues result = test(step);
    switch (step.opcode) {
      case Opcode::Take:
      case Opcode::Assert: alive_ &= result.defined; break;
      case Opcode::Assign:
        alive_ &= result.defined;
        write(step.slot, result.values);
        break;
      case Opcode::Capture: capture(step, result.defined); break;
      case Opcode::Clear: way_.set &= (1U << step.base) - 1; break;
      case Opcode::Jump: way_.address = step.argument; break;
      case Opcode::Split:
        // A loop's exit comes first, so that its rounds leave nothing on the stack.
        push(Frame::Choice, std::min(way_.address, step.argument), alive_);
        way_.address = std::max(way_.address, step.argument);
        break;
      case Opcode::FollowAll:
      case Opcode::FollowAny: follow(); break;
      case Opcode::Trip:
      case Opcode::Not:
        push(step.opcode == Opcode::Trip ? Frame::Trip : Frame::Negation, step.argument, alive_);
        accepted_ = 0;
        break;
      default: accepted_ |= std::exchange(alive_, 0);
    }
  }

  /// `defined` has the items that pass the step's test or statement, if it has one.
  CLEW_INLINE BundleValues test(const Instruction& step) const {
    const bool is_statement = step.opcode == Opcode::Assign || step.opcode == Opcode::Assert;
    const bool has_atom =
        step.opcode == Opcode::Take ? atoms_ == Atoms::Untested : step.opcode == Opcode::Capture && !step.certain;
    const CodeId code = is_statement ? CodeId{step.argument} : has_atom ? step.test.condition : CodeId{};
    BundleValues result;
    if (code.value != 0) {
      const BundleRegisters own{stack_.registers + step.base, uint32_t{way_.set} >> step.base,
                                static_cast<uint32_t>(uint64_t{way_.kinds} >> 4 * step.base)};
      result = evaluate_bundle(program_.trace, program_.words, code, at_, own);
      if (step.opcode != Opcode::Assign) result.defined = result.holding();
    }
    if (has_atom) {
      const Bundle<int64_t> ids = read_bundle(program_.trace.class_ids, at_);
      result.defined &= items_where([&](unsigned item) {
        return program_.words.contains(step.test.classes, {static_cast<uint32_t>(ids[item])});
      });
    }
    return result;
  }

  /// `target(event)` gives where a cursor goes, or `no_event()`.
  template <class Target>
  CLEW_INLINE void go_to(Target target) {
    alive_ &= items_where([&](unsigned item) {
      const EventId next = target(EventId{at_[item]});
      if (next != no_event()) at_[item] = next.value;
      return next != no_event();
    });
  }

  CLEW_INLINE void move(const Instruction& atom) {
    const TraceView& trace = program_.trace;
    const bool stays = std::exchange(way_.pinned, false);
    if (stays && (atom.argument == no_filter || atoms_ == Atoms::Fit)) return;
    if (atom.argument == no_filter) return go_to([&](EventId event) { return trace.successor(event); });
    const FilterView& filter = program_.filters[atom.argument];
    if (stays) return go_to([&](EventId event) { return filter.shows(trace, event) ? event : no_event(); });
    if (atoms_ == Atoms::Fit) return go_to([&](EventId event) { return filter.next_of_some(event); });
    go_to([&](EventId event) { return filter.next(trace, event); });
  }

  CLEW_INLINE void follow() {
    const TraceView& trace = program_.trace;
    alive_ &= items_where([&](unsigned item) {
      const EventClass& type = trace.class_of({at_[item]});
      if (!is_send(type.kind)) return false;
      if (type.linkage == Linkage::Group) given_up_ |= alive_ & 1U << item;
      if (type.linkage == Linkage::Pair) at_[item] = trace.partner({at_[item]}).value;
      return type.linkage == Linkage::Pair;
    });
    way_.pinned = true;
  }

  CLEW_INLINE Bundle<int64_t> cursors() const {
    Bundle<int64_t> events;
    for_items([&](unsigned item) { events[item] = static_cast<int64_t>(at_[item]); });
    return events;
  }

  CLEW_INLINE void capture(const Instruction& step, Items fitting) {
    if (!step.certain && any_in_warp(alive_ & ~fitting)) push(Frame::Choice, way_.address, alive_ & ~fitting);
    alive_ &= fitting;
    write(step.slot, cursors());
    way_.kinds = (way_.kinds & ~(0xFU << 4 * step.slot)) | uint32_t{step.kinds.bits} << 4 * step.slot;
  }

  CLEW_INLINE void write(uint8_t slot, const Bundle<int64_t>& values) {
    if ((way_.guarded >> slot & 1) != 0)
      stack_.frames[depth_++] = {Frame::Write, 0, 0, slot, {}, stack_.registers[slot]};
    way_.guarded &= ~(1U << slot);
    way_.set |= 1U << slot;
    stack_.registers[slot] = values;
  }

  CLEW_INLINE void push(Frame::Kind kind, Address address, Items items) {
    const BundleStack::Way later{address, way_.kinds, way_.set, way_.guarded, way_.pinned && kind != Frame::Trip};
    stack_.frames[depth_++] = {kind, static_cast<uint8_t>(items), static_cast<uint8_t>(accepted_), 0, later, cursors()};
    way_.guarded |= way_.set;
  }

  CLEW_INLINE void pop() {
    const Frame& frame = stack_.frames[--depth_];
    if (frame.kind == Frame::Write) {
      stack_.registers[frame.slot] = frame.values;
      return;
    }
    way_ = frame.way;
    for_items([&](unsigned item) { at_[item] = static_cast<EventNumber>(frame.values[item]); });
    alive_ = frame.items & (frame.kind == Frame::Trip ? accepted_ : ~accepted_);
    if (frame.kind != Frame::Choice) accepted_ = frame.accepted;
  }

  const ProgramView& program_;
  Atoms atoms_;
  BundleStack& stack_;
  BundleStack::Way way_{0, 0, 0, 0, true};
  Bundle<EventNumber> at_;
  Items alive_;
  Items accepted_ = 0;  ///< By the innermost side trip, negation or the chain.
  Items given_up_ = 0;  ///< They go on as if they had failed there, but to no account.
  unsigned depth_ = 0;
};

/// Leaves set in `starts` those that are found to match. Returns those that need the backtracker.
template <class Executor>
Bitmap decide_in_bundles(const Executor& executor, const ProgramView& program, const Bitmap& starts, Atoms atoms) {
  const Bitmap undecided = executor.template zeroed<uint64_t>(starts.size());
  uint64_t* const left = undecided.data();
  executor.sift_bits(starts, [=] CLEW_HD(const Bundle<EventNumber>& events, Items items) {
    BundleStack stack;
    const BundleSearch::Result result = BundleSearch(program, atoms, stack, events, items).run();
    if (result.undecided != 0) {
      for_items([&](unsigned item) {
        if (has_item(result.undecided, item)) set_shared_bit(left, events[item]);
      });
    }
    return result.matched;
  });
  return undecided;
}

}  // namespace clew::engine
