// The engine for any chain: the search of the language's definition, with its own stack in place of recursion.
//
// All that must be undone lies on that stack. Failing pops it down to the last open choice; accepting pops it down to
// the innermost side trip, negation or multicast target, which drops their open choices, as the language asks.
// The memo makes each (instruction, cursor) cost its work once, not once a start. Where the rest of the chain reads a
// register, only a failure in which no block had a say is remembered: it would fail with any values.
//
// On a trace that still grows, a way can also end undecided, and the endings combine as in Kleene's logic: undecided or
// a match is a match, and undecided and a failure is a failure.
//
// What follows an `@` runs to the end of its scope and leaves nothing behind but its events. So on one rank's share of
// a trace it is a question to another rank, and the search waits for the answer.
#pragma once

#include "matcher/engine/obstacle.hpp"
#include "matcher/engine/program_view.hpp"
#include "matcher/engine/workspace.hpp"

namespace clew::engine {

enum class Purpose : uint8_t {
  Decide,   ///< Whether there is a match.
  List,     ///< Its events.
  Cover,    ///< Those of its events that no earlier match had.
  Foresee,  ///< Whether there is a match whatever events may still come.
};

enum class Outcome : uint8_t { Match, Undecided, NoMatch, OutOfRoom, OverBudget, Waiting };

/// Sees none of what an explanation is made from.
struct Unobserved {
  CLEW_INLINE void took(Address, EventId, uint32_t) const {}
  CLEW_INLINE void stopped(const Stop&) const {}
  CLEW_INLINE void entered_scope(uint32_t) const {}
  CLEW_INLINE void accepted_scope(uint32_t) const {}
};

/// `View` is a ProgramView, or something that reads like one.
template <Purpose purpose, class Observer = Unobserved, class View = ProgramView>
class Backtracker {
 public:
  CLEW_INLINE Backtracker(const View& program, const Workspace& workspace, int64_t* registers, Observer observer = {})
      : program_(program), space_(workspace), registers_(registers), observer_(observer) {}

  /// `meter.step()` is asked before each step. After OutOfRoom or OverBudget the workspace must be cleared.
  template <class Meter>
  CLEW_INLINE Outcome run(EventId start, Meter& meter) {
    enter(0, start, 0);
    return proceed(meter);
  }

  /// Pins the cursor to `event`. `set` says which registers hold values.
  CLEW_INLINE void enter(Address address, EventId event, uint64_t set) {
    depth_ = trail_ = passed_ = influenced_ = 0;
    address_ = address;
    set_ = set;
    at_ = event;
    pinned_ = true;
  }

  /// After `enter`, or after Waiting.
  template <class Meter>
  CLEW_INLINE Outcome proceed(Meter& meter) {
    for (;;) {
      if (!meter.step(1 + skipped_)) return Outcome::OverBudget;
      skipped_ = 0;
      Flow flow = execute(program_.code[address_]);
      while (flow != Flow::Go) {
        if (flow == Flow::Full) return Outcome::OutOfRoom;
        if (travels && flow == Flow::Wait) return Outcome::Waiting;
        if (depth_ == 0 && foresees && flow == Flow::Undecided) return Outcome::Undecided;
        if (depth_ == 0) return flow == Flow::Accept ? Outcome::Match : Outcome::NoMatch;
        flow = unwind(flow);
      }
    }
  }

  /// After a match, visits its events, perhaps some more than once, and the trail's marks.
  template <class VisitEvent, class VisitMark>
  CLEW_INLINE void read_trail(VisitEvent event, VisitMark mark) const {
    for (uint32_t i = 0; i < trail_; ++i) {
      const EventNumber word = space_.trail[i];
      if ((word & mark_bit) == 0) {
        event(EventId{word});
      } else {
        mark(static_cast<uint32_t>(word & ~mark_bit), EventId{space_.trail[++i]});
      }
    }
  }

  CLEW_INLINE uint32_t trail_size() const { return trail_; }

 private:
  enum class Flow : uint8_t { Go, Fail, Accept, Undecided, Full, Wait };

  static constexpr bool foresees = purpose == Purpose::Foresee;
  static constexpr bool travels = View::travels;

  CLEW_INLINE Flow execute(const Instruction& instruction) {
    switch (instruction.opcode) {
      case Opcode::Take: return take(instruction);
      case Opcode::Capture:
        if (!instruction.certain && !fits(program_.trace, program_.words, instruction.test, at_)) return go_on();
        return write(instruction.slot, at_.value);
      case Opcode::Clear: return clear(instruction);
      case Opcode::Assign:
      case Opcode::Assert: return statement(instruction);
      case Opcode::Split: return split(instruction);
      case Opcode::Jump: return go_to(instruction.argument);
      case Opcode::FollowAll:
      case Opcode::FollowAny: return follow(instruction);
      case Opcode::Trip:
      case Opcode::Not:
        observer_.entered_scope(depth_);
        return push_cursor(instruction.opcode == Opcode::Trip ? Frame::Trip : Frame::Negation) ? go_on() : Flow::Full;
      default: return Flow::Accept;
    }
  }

  CLEW_INLINE Flow go_to(Address address) {
    address_ = address;
    return Flow::Go;
  }
  CLEW_INLINE Flow go_on() { return go_to(address_ + 1); }

  CLEW_INLINE Flow stop(Obstacle obstacle, EventId found) {
    observer_.stopped({obstacle, address_, at_, found, trail_, {registers_, set_}});
    return Flow::Fail;
  }

  CLEW_INLINE static bool wants_events(const Instruction& instruction) {
    return instruction.interest >= (purpose == Purpose::Decide || foresees ? Interest::Search : Interest::Output);
  }

  // Foresight

  /// Whether it matters which way matches, and not only that one does.
  CLEW_INLINE bool needs_first_way(const Instruction& instruction) const {
    if constexpr (foresees) return instruction.interest >= program_.certain_from;
    return false;
  }

  /// Whether an atom's move to `event`, or to the end of the process, could still turn out otherwise.
  CLEW_INLINE bool is_guess(EventId event) const {
    if constexpr (foresees) {
      const EventNumber unsettled = program_.unsettled.next(at_.value + (pinned_ ? 0 : 1));
      if (event != no_event()) return unsettled <= event.value;
      return program_.trace.running || unsettled < program_.trace.process_end(at_);
    }
    return false;
  }

  /// Goes on at `address`, but `doubted` becomes Undecided if it comes back.
  CLEW_INLINE Flow go_with_proviso(Address address, Flow doubted) {
    return push(Frame::Proviso, doubted == Flow::Accept, 0) != nullptr ? go_to(address) : Flow::Full;
  }

  // Atoms

  CLEW_INLINE Flow take(const Instruction& atom) {
    const auto& trace = program_.trace;
    const auto* const filter = atom.argument == no_filter ? nullptr : program_.filters + atom.argument;
    EventId event = at_;
    if (pinned_) {
      if (is_guess(event)) return Flow::Undecided;
      if (filter != nullptr && !filter->shows(trace, event)) return stop(Obstacle::Hidden, event);
    } else {
      do {
        event = filter != nullptr ? filter->next(trace, event) : trace.successor(event);
        if (is_guess(event)) return Flow::Undecided;
        if (event == no_event()) return stop(Obstacle::EndOfProcess, event);
      } while (passed_ != 0 && is_passed_over(event));
    }
    if (!fits(trace, program_.words, atom.test, event)) return stop(Obstacle::OtherEvent, event);
    if (wants_events(atom)) {
      if (trail_ == space_.trail_capacity) return Flow::Full;
      observer_.took(address_, event, trail_);
      space_.trail[trail_++] = event.value;
    }
    at_ = event;
    pinned_ = false;
    if (passed_ != 0 && event.value >= space_.frames[passed_ - 1].passed.furthest.value) passed_ = 0;
    return go_on();
  }

  // Passed-over events: `passed_` is one more than the position of the latest frame for this stay on a process.

  CLEW_INLINE bool is_passed_over(EventId event) {
    const uint32_t stay = space_.frames[passed_ - 1].address;
    for (uint32_t link = space_.passed_buckets[space_.bucket(event.value, stay)]; link != 0;) {
      const Frame& frame = space_.frames[link - 1];
      ++skipped_;
      if (frame.passed.event == event && frame.address == stay) return true;
      link = frame.passed.next_in_bucket;
    }
    return false;
  }

  /// Passes over those events on the trail, from `first` on, that lie ahead of the cursor.
  CLEW_INLINE bool pass_over(uint32_t first) {
    const EventNumber end = program_.trace.process_end(at_);
    skipped_ += trail_ - first;
    for (uint32_t i = first; i < trail_; ++i) {
      const EventId event{space_.trail[i]};
      if (event.value <= at_.value || event.value >= end) continue;
      const Frame* const latest = passed_ == 0 ? nullptr : space_.frames + passed_ - 1;
      const uint32_t stay = latest != nullptr ? latest->address : depth_;
      const EventId furthest =
          latest != nullptr && latest->passed.furthest.value > event.value ? latest->passed.furthest : event;
      Frame* const frame = push(Frame::PassedOver, false, stay);
      if (frame == nullptr) return false;
      uint32_t& head = space_.passed_buckets[space_.bucket(event.value, stay)];
      frame->passed = {event, head, furthest};
      head = passed_ = depth_;
    }
    return true;
  }

  // Registers. With an empty stack nothing can come back, so nothing needs saving.

  CLEW_INLINE bool save(Frame::Kind kind, bool flag, uint32_t slot, uint64_t value) {
    Frame* const frame = push(kind, flag, slot);
    if (frame != nullptr) frame->earlier = {static_cast<uint32_t>(value), static_cast<uint32_t>(value >> 32)};
    return frame != nullptr;
  }

  CLEW_INLINE Flow write(uint32_t slot, int64_t value) {
    if (depth_ != 0 && !save(Frame::Write, (set_ >> slot & 1) != 0, slot, registers_[slot])) return Flow::Full;
    registers_[slot] = value;
    set_ |= uint64_t{1} << slot;
    return go_on();
  }

  CLEW_INLINE Flow clear(const Instruction& instruction) {
    if (depth_ != 0 && !save(Frame::Clearing, false, 0, set_)) return Flow::Full;
    set_ &= (uint64_t{1} << instruction.base) - 1;
    return go_on();
  }

  CLEW_INLINE void note_influence() {
    influenced_ = depth_;
    if constexpr (travels) program_.note_influence();
  }

  CLEW_INLINE Flow statement(const Instruction& instruction) {
    const Registers own{registers_ + instruction.base, set_ >> instruction.base % 64};
    const Evaluation result = evaluate(program_.trace, program_.words, {instruction.argument}, no_event(), own);
    const bool assigns = instruction.opcode == Opcode::Assign;
    const bool fails = assigns ? !result.defined : !result.holds();
    // In a side trip or a negation even a block that holds has a say: had it failed, the whole might have matched.
    if (fails || instruction.nested) note_influence();
    if (fails) return stop(result.defined ? Obstacle::FalseAssertion : Obstacle::UndefinedValue, no_event());
    return assigns ? write(instruction.slot, result.value) : go_on();
  }

  // Choices

  CLEW_INLINE Frame* push(Frame::Kind kind, bool flag, uint32_t address) {
    if (depth_ == space_.frame_capacity) return nullptr;
    Frame* const frame = space_.frames + depth_++;
    *frame = {kind, flag, address, {}};
    return frame;
  }

  CLEW_INLINE bool push_cursor(Frame::Kind kind) {
    Frame* const frame = push(kind, pinned_, address_);
    if (frame != nullptr) frame->cursor = {at_, passed_, trail_};
    return frame != nullptr;
  }

  CLEW_INLINE void restore_cursor(const Frame& frame) {
    at_ = frame.cursor.at;
    pinned_ = frame.flag != 0;
    passed_ = frame.cursor.passed;
  }

  CLEW_INLINE Flow split(const Instruction& instruction) {
    if (passed_ == 0) {
      if (const Flow known = recall(instruction, instruction.memo[pinned_], at_); known != Flow::Go) return known;
      if constexpr (travels) {
        if (!instruction.stateful && !program_.claim(instruction.memo[pinned_], at_)) return Flow::Wait;
      }
    }
    if (!push_cursor(Frame::Choice)) return Flow::Full;
    return instruction.argument <= address_ ? go_to(instruction.argument) : go_on();
  }

  CLEW_INLINE Flow follow(const Instruction& instruction) {
    const auto& trace = program_.trace;
    const EventClass& type = trace.class_of(at_);
    if (foresees && is_send(type.kind) && trace.doubts(at_).has(Doubt::OtherEnds)) {
      const bool any = instruction.opcode == Opcode::FollowAny;
      if (trace.hyperedge_size(at_, Side::Targets) == 0 || (any && needs_first_way(instruction)))
        return Flow::Undecided;
      if (go_with_proviso(address_, any ? Flow::Fail : Flow::Accept) == Flow::Full) return Flow::Full;
    }
    if (!is_send(type.kind) || type.linkage == Linkage::None) return stop(Obstacle::NoReceiver, no_event());
    if constexpr (travels) {
      if (type.linkage == Linkage::Group || trace.partner(at_).value >= trace.event_count) return ask_elsewhere();
    }
    if (type.linkage == Linkage::Pair) return arrive(trace.partner(at_), address_);
    Slot slot{};
    if (!trace.groups.first_slot(trace.group(at_), Side::Targets, slot)) return stop(Obstacle::NoReceiver, no_event());
    const EventId first = trace.groups.member(slot);
    if (const Flow known = recall(instruction, instruction.memo[0], first); known != Flow::Go) return known;
    observer_.entered_scope(depth_);
    Frame* const frame = push(Frame::Fan, false, address_);
    if (frame == nullptr) return Flow::Full;
    frame->targets = {first, slot, trail_};
    return arrive(first, address_);
  }

  CLEW_INLINE Flow ask_elsewhere() {
    const auto answer = program_.ask(address_, at_, {registers_, set_});
    if (!answer) return Flow::Wait;
    if (answer->influenced) note_influence();
    if (!answer->accepted) return Flow::Fail;
    if (space_.trail_capacity - trail_ < answer->trail.size()) return Flow::Full;
    for (const EventNumber word : answer->trail) space_.trail[trail_++] = word;
    return Flow::Accept;
  }

  CLEW_INLINE Flow arrive(EventId target, Address follow) {
    at_ = target;
    pinned_ = true;
    passed_ = 0;
    return go_to(follow + 1);
  }

  // The memo

  CLEW_INLINE Flow recall(const Instruction& instruction, uint32_t row, EventId event) const {
    if (row == no_memo) return Flow::Go;
    const Known known = program_.memo.get(row, event);
    if (known == Known::Nothing) return Flow::Go;
    if (known == Known::Fails) return Flow::Fail;
    if (foresees && known == Known::Undecided) return Flow::Undecided;
    if (!wants_events(instruction)) return Flow::Accept;
    if (instruction.interest == Interest::Search) return Flow::Go;
    if (purpose == Purpose::Cover && known == Known::Covered) return Flow::Accept;
    const uint32_t mark = space_.mark_buckets[space_.bucket(event.value, row)];
    const bool on_trail =
        mark + 1 < trail_ && space_.trail[mark] == (mark_bit | row) && space_.trail[mark + 1] == event.value;
    return on_trail ? Flow::Accept : Flow::Go;
  }

  /// Called when the frame of `instruction` has just been popped. Returns `ending`, unless the trail is full.
  CLEW_INLINE Flow remember(const Instruction& instruction, uint32_t row, EventId event, Flow ending, bool influenced) {
    if (row == no_memo || (instruction.stateful && (influenced || ending != Flow::Fail))) return ending;
    const Known known = ending == Flow::Accept ? Known::Succeeds : Known::Fails;
    program_.memo.learn(row, event, foresees && ending == Flow::Undecided ? Known::Undecided : known);
    const bool marks = purpose == Purpose::Cover || (purpose == Purpose::List && instruction.opcode != Opcode::Split);
    if (!marks || ending == Flow::Fail || instruction.interest != Interest::Output) return ending;
    if (space_.trail_capacity - trail_ < 2) return Flow::Full;
    space_.mark_buckets[space_.bucket(event.value, row)] = trail_;
    space_.trail[trail_++] = mark_bit | row;
    space_.trail[trail_++] = event.value;
    return ending;
  }

  // Unwinding: `ending` is Fail, Accept or Undecided, and meets the top frame.

  /// Returns whether a block had a say since the frame was pushed.
  CLEW_INLINE bool pop() {
    const bool influenced = --depth_ < influenced_;
    if (influenced) influenced_ = depth_;
    return influenced;
  }

  CLEW_INLINE Flow unwind(Flow ending) {
    Frame& top = space_.frames[depth_ - 1];
    const Frame frame = top;
    switch (frame.kind) {
      case Frame::Choice:
      case Frame::LastChoice: return leave_choice(top, frame, ending);
      case Frame::Trip: return leave_trip(frame, ending);
      case Frame::Negation: return leave_negation(frame, ending);
      case Frame::Fan: return leave_target(top, frame, ending);
      case Frame::PassedOver:
        space_.passed_buckets[space_.bucket(frame.passed.event.value, frame.address)] = frame.passed.next_in_bucket;
        break;
      case Frame::Proviso:
        if (ending == (frame.flag != 0 ? Flow::Accept : Flow::Fail)) ending = Flow::Undecided;
        break;
      case Frame::Clearing: set_ = frame.earlier.low | uint64_t{frame.earlier.high} << 32; break;
      default:
        registers_[frame.address] = static_cast<int64_t>(frame.earlier.low | uint64_t{frame.earlier.high} << 32);
        set_ = (set_ & ~(uint64_t{1} << frame.address)) | uint64_t{frame.flag} << frame.address;
    }
    pop();
    return ending;
  }

  CLEW_INLINE Flow leave_choice(Frame& top, const Frame& frame, Flow ending) {
    const Instruction& split = program_.code[frame.address];
    const uint32_t row = frame.cursor.passed == 0 ? split.memo[frame.flag] : no_memo;
    const bool undecided = foresees && ending == Flow::Undecided;
    if (ending == Flow::Accept || frame.kind == Frame::LastChoice || (undecided && needs_first_way(split))) {
      return remember(split, row, frame.cursor.at, ending, pop());
    }
    if (row == no_memo) {
      pop();
    } else {
      top.kind = Frame::LastChoice;
    }
    restore_cursor(frame);
    trail_ = frame.cursor.trail;
    const Address second = split.argument <= frame.address ? frame.address + 1 : split.argument;
    return undecided ? go_with_proviso(second, Flow::Fail) : go_to(second);
  }

  CLEW_INLINE Flow leave_trip(const Frame& frame, Flow ending) {
    pop();
    if (ending == Flow::Fail) return ending;
    observer_.accepted_scope(depth_);
    const Instruction& trip = program_.code[frame.address];
    const bool undecided = foresees && ending == Flow::Undecided;
    if (undecided && trip.passes_over) return ending;
    restore_cursor(frame);
    pinned_ = false;
    if (trip.passes_over && !pass_over(frame.cursor.trail)) return Flow::Full;
    if (!wants_events(trip)) trail_ = frame.cursor.trail;
    return undecided ? go_with_proviso(trip.argument, Flow::Accept) : go_to(trip.argument);
  }

  CLEW_INLINE Flow leave_negation(const Frame& frame, Flow ending) {
    pop();
    const EventId reached = at_;
    restore_cursor(frame);
    trail_ = frame.cursor.trail;
    address_ = frame.address;
    if (foresees && ending == Flow::Undecided) return go_with_proviso(program_.code[address_].argument, Flow::Accept);
    return ending == Flow::Fail ? go_to(program_.code[address_].argument) : stop(Obstacle::Forbidden, reached);
  }

  CLEW_INLINE Flow leave_target(Frame& top, const Frame& frame, Flow ending) {
    const Instruction& follow = program_.code[frame.address];
    if (ending == Flow::Accept) observer_.accepted_scope(depth_ - 1);
    const bool all = follow.opcode == Opcode::FollowAll;
    const bool undecided = foresees && ending == Flow::Undecided;
    const bool looks_further = undecided ? all || !needs_first_way(follow) : (ending == Flow::Accept) == all;
    Slot slot = frame.targets.current;
    if (!looks_further || !program_.trace.groups.next_slot(slot)) {
      if (foresees && looks_further && frame.flag != 0) ending = Flow::Undecided;
      return remember(follow, follow.memo[0], frame.targets.first, ending, pop());
    }
    if (undecided) top.flag = 1;
    top.targets.current = slot;
    if (ending == Flow::Fail || (undecided && !all)) trail_ = frame.targets.trail;
    return arrive(program_.trace.groups.member(slot), frame.address);
  }

  const View& program_;
  const Workspace space_;
  int64_t* const registers_;
  Observer observer_;

  Address address_ = 0;
  EventId at_{};  ///< The event taken last, or the one that the cursor is pinned to.
  bool pinned_ = true;
  uint64_t set_ = 0;
  uint32_t passed_ = 0;
  uint32_t depth_ = 0;
  uint32_t trail_ = 0;
  uint32_t influenced_ = 0;  ///< A block has had a say since each frame below this depth was pushed.
  uint32_t skipped_ = 0;     ///< Work on passed-over events, not yet charged to the budget.
};

}  // namespace clew::engine
