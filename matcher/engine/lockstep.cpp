// A depth-first search that carries many starts down each way at once. The lanes on one way agree in the instruction,
// the pin and which registers are set, so only events and values are kept for each. There is no memo and no record of
// what a side trip took: a start that needs either is left undecided.

#include "matcher/engine/lockstep.hpp"

#include "matcher/engine/lane_values.hpp"

namespace clew::engine {
namespace {

constexpr size_t words_a_task = 1024;

void keep(Lanes& lanes, const Flags& stays) { LaneMoves::quickest().keep(lanes, stays); }

/// For each origin, the events that lie ahead of a side trip's entry on its process.
struct Ahead {
  PerLane<EventNumber> entry;
  PerLane<EventNumber> end;
  const Ahead* outer;
};

/// What the lanes on one way share.
struct Way {
  Address address = 0;
  bool pinned = true;
  unsigned depth = 0;
  Flags* accepted = nullptr;  ///< By origin, for the innermost side trip, negation or the chain.
  const Ahead* ahead = nullptr;
  std::array<LaneRegister, max_registers> registers{};

  Way to(Address next) const {
    Way way = *this;
    way.address = next;
    ++way.depth;
    return way;
  }
};

class Lockstep {
 public:
  /// Uses up `starts`.
  Lockstep(const ProgramView& program, Lanes& starts, Atoms atoms)
      : program_(program),
        atoms_(atoms),
        steps_left_(static_cast<int64_t>(steps_per_start * (starts.size + cost_of_a_step))) {
    run({.accepted = &accepted_}, starts);
  }

  /// Both by origin. What is accepted matches, unless it is undecided.
  const Flags& accepted() const { return accepted_; }
  const Flags& undecided() const { return undecided_; }

 private:
  /// Past these, the backtracker's memo is the better bet. A level of depth takes about 10 KB of stack.
  static constexpr size_t steps_per_start = 96;
  static constexpr unsigned most_depth = 64;
  /// What a step costs with no lane in it, in lanes.
  static constexpr size_t cost_of_a_step = 8;

  /// Uses up `lanes`.
  void run(Way way, Lanes& lanes) {
    while (lanes.size != 0) {
      const Instruction& instruction = program_.code[way.address];
      if (instruction.opcode == Opcode::Accept) return raise(*way.accepted, lanes);
      steps_left_ -= static_cast<int64_t>(lanes.size + cost_of_a_step);
      if (steps_left_ < 0 || way.depth == most_depth) {
        raise(undecided_, lanes);
        return raise(*way.accepted, lanes);
      }
      Address next = way.address + 1;
      switch (instruction.opcode) {
        case Opcode::Take:
          atoms_ == Atoms::Fit ? advance(instruction, way, lanes) : take(instruction, way, lanes);
          break;
        case Opcode::Capture: capture(instruction, way, lanes); break;
        case Opcode::Assign: return assign(instruction, way, lanes);
        case Opcode::Assert: require(instruction, way, lanes); break;
        case Opcode::Clear:
          std::fill(way.registers.begin() + instruction.base, way.registers.end(), LaneRegister());
          break;
        case Opcode::FollowAll:
        case Opcode::FollowAny: follow(way, lanes); break;
        case Opcode::Jump: next = instruction.argument; break;
        default: next = branch(instruction, way, lanes);
      }
      way.address = next;
    }
  }

  static void raise(Flags& flags, const Lanes& lanes) {
    lanes.for_each([flag = flags.data(), origin = lanes.origin.data()](size_t i) { flag[origin[i]] = true; });
  }

  void advance(const Instruction& atom, Way& way, Lanes& lanes) const {
    if (std::exchange(way.pinned, false)) return;
    EventNumber* const event = lanes.event.data();
    if (atom.argument == no_filter) return lanes.for_each([event](size_t i) { ++event[i]; });
    const FilterView& filter = program_.filters[atom.argument];
    if (filter.next_with_key != nullptr) {
      lanes.for_each([event, next = filter.next_with_key](size_t i) { event[i] = next[event[i]].value; });
    } else {
      lanes.for_each([event, stops = filter.stops](size_t i) { event[i] = stops.next(event[i] + 1); });
    }
  }

  void take(const Instruction& atom, Way& way, Lanes& lanes) {
    EventNumber* const event = lanes.event.data();
    const uint64_t* const boundaries = program_.trace.boundaries;
    const FilterView* const filter = atom.argument == no_filter ? nullptr : program_.filters + atom.argument;
    const bool pinned = way.pinned;
    advance(atom, way, lanes);
    if (pinned) {
      if (filter != nullptr)
        lanes.select([event, shown = filter->visible](size_t i) { return has_bit(shown, event[i]); });
    } else if (filter != nullptr && filter->next_with_key != nullptr) {
      lanes.select([event](size_t i) { return event[i] != no_event_number; });
    } else if (any_at_boundary(lanes)) {
      lanes.select([=](size_t i) { return !has_bit(boundaries, event[i]); });
    }
    keep_fitting(atom.test, lanes);
    for (const Ahead* ahead = way.ahead; ahead != nullptr; ahead = ahead->outer) {
      lanes.for_each([event, ahead, origin = lanes.origin.data(), undecided = undecided_.data()](size_t i) {
        const EventNumber first = ahead->entry[origin[i]] + 1;
        if (event[i] - first < ahead->end[origin[i]] - first) undecided[origin[i]] = true;
      });
    }
  }

  /// Lanes mostly lie close together, and then a few words of the bitmap say no for all.
  bool any_at_boundary(const Lanes& lanes) const {
    return vectorised([&lanes, boundaries = program_.trace.boundaries] {
      EventNumber least = no_event_number;
      EventNumber most = 0;
      for (size_t i = 0; i < lanes.size; ++i) {
        least = std::min(least, lanes.event[i]);
        most = std::max(most, lanes.event[i]);
      }
      if ((most - least) / 64 > lanes.size) return true;
      uint64_t any = 0;
      for (size_t word = least / 64; word <= most / 64; ++word) any |= boundaries[word];
      return any != 0;
    });
  }

  void keep_fitting(AtomTest test, Lanes& lanes) {
    with_values(program_.trace.class_ids, [&](const auto* ids) {
      lanes.select([ids, event = lanes.event.data(), set = program_.words.class_sets + test.classes.value](size_t i) {
        return has_bit(set, static_cast<uint32_t>(ids[event[i]]));
      });
    });
    if (test.condition.value == 0 || lanes.size == 0) return;
    evaluate_lanes(program_.trace, program_.words, test.condition, lanes, {}, values_);
    keep(lanes, values_.holding(lanes));
  }

  void follow(Way& way, Lanes& lanes) {
    const TraceView& trace = program_.trace;
    with_values(trace.class_ids, [&](const auto* ids) {
      lanes.select([ids, classes = trace.classes, links = trace.links, own = trace.event_count,
                    event = lanes.event.data(), origin = lanes.origin.data(), undecided = undecided_.data()](size_t i) {
        const EventClass& type = classes[ids[event[i]]];
        const EventNumber link = event[i] = links[event[i]];
        const bool delivered = type.linkage == Linkage::Pair && is_send(type.kind);
        const bool on_other_rank = delivered && link >= own;
        if (type.linkage == Linkage::Group || on_other_rank) undecided[origin[i]] = true;
        return delivered && !on_other_rank;
      });
    });
    way.pinned = true;
  }

  /// Runs the rest of the chain for the lanes whose event fits, and leaves the others.
  __attribute__((noinline)) void capture(const Instruction& instruction, const Way& way, Lanes& lanes) {
    PerLane<int64_t> events;
    lanes.for_each([&lanes, held = events.data()](size_t i) { held[lanes.origin[i]] = lanes.event[i]; });
    Way rest = way.to(way.address + 1);
    rest.registers[instruction.slot] = {events.data(), instruction.kinds};
    if (instruction.certain) {
      run(rest, lanes);
      lanes.size = 0;
      return;
    }
    Lanes fitting = lanes;
    keep_fitting(instruction.test, fitting);
    Flags fits{};
    raise(fits, fitting);
    lanes.select([&](size_t i) { return !fits[lanes.origin[i]]; });
    run(rest, fitting);
  }

  void evaluate_statement(const Instruction& statement, const Way& way, const Lanes& lanes) {
    evaluate_lanes(program_.trace, program_.words, {statement.argument}, lanes,
                   std::span(way.registers).subspan(statement.base), values_);
  }

  __attribute__((noinline)) void assign(const Instruction& statement, const Way& way, Lanes& lanes) {
    evaluate_statement(statement, way, lanes);
    PerLane<int64_t> variable;
    lanes.for_each(
        [&lanes, &values = values_, held = variable.data()](size_t i) { held[lanes.origin[i]] = values.value[i]; });
    if (std::memchr(values_.defined.data(), 0, lanes.size) != nullptr) keep(lanes, values_.defined);
    Way rest = way.to(way.address + 1);
    rest.registers[statement.slot] = {variable.data()};
    run(rest, lanes);
  }

  void require(const Instruction& statement, const Way& way, Lanes& lanes) {
    evaluate_statement(statement, way, lanes);
    keep(lanes, values_.holding(lanes));
  }

  /// Runs one way of a Split, or the body of a Trip or a Not. Returns where the lanes that it leaves go on.
  __attribute__((noinline)) Address branch(const Instruction& instruction, Way& way, Lanes& lanes) {
    Way inner = way.to(way.address + 1);
    Address other = instruction.argument;
    // Leaving a loop first is quicker. But which events a side trip passes over depends on its being greedy.
    if (other <= way.address && way.ahead != nullptr) std::swap(inner.address, other);
    Flags accepted{};
    if (instruction.opcode != Opcode::Split) inner.accepted = &accepted;
    Ahead ahead;
    if (instruction.passes_over) {
      find_process_ends(program_.trace, lanes, values_.value);
      lanes.for_each([&lanes, &ahead, &ends = values_.value](size_t i) {
        ahead.entry[lanes.origin[i]] = lanes.event[i];
        ahead.end[lanes.origin[i]] = static_cast<EventNumber>(ends[i]);
      });
      ahead.outer = std::exchange(inner.ahead, &ahead);
    }
    Lanes copy;
    copy.size = lanes.size;
    std::copy_n(lanes.event.begin(), lanes.size, copy.event.begin());
    std::copy_n(lanes.origin.begin(), lanes.size, copy.origin.begin());
    run(inner, copy);
    const bool trip = instruction.opcode == Opcode::Trip;
    lanes.select([trip, done = inner.accepted->data(), origin = lanes.origin.data()](size_t i) {
      return done[origin[i]] == trip;
    });
    if (trip) way.pinned = false;
    return other;
  }

  const ProgramView& program_;
  Atoms atoms_;
  int64_t steps_left_;
  Flags accepted_{};
  Flags undecided_{};
  LaneValues values_;
};

}  // namespace

Bitmap decide_in_lockstep(const CpuExecutor& executor, const ProgramView& program, const Bitmap& starts, Atoms atoms) {
  // After a batch that was mostly in vain, so many are left to the backtracker untried.
  constexpr unsigned batches_to_skip = 31;
  const LaneMoves& moves = LaneMoves::quickest();
  const Bitmap undecided = executor.zeroed<uint64_t>(starts.size());
  const auto decide = [&](size_t begin, size_t end) {
    unsigned to_skip = 0;
    for_each_batch(starts, begin, end, [&](Lanes& lanes, size_t first, std::span<const uint64_t> words) {
      uint64_t* const left = &undecided[first];
      if (to_skip != 0) {
        --to_skip;
        std::swap_ranges(left, left + words.size(), &starts[first]);
        return;
      }
      const size_t size = lanes.size;
      const Lockstep search(program, lanes, atoms);
      moves.put_back(words, search.undecided(), left);
      moves.put_back(words, search.accepted(), &starts[first]);
      size_t left_count = 0;
      for (size_t word = 0; word < words.size(); ++word) {
        starts[first + word] &= ~left[word];
        left_count += count_ones(left[word]);
      }
      if (8 * left_count > 7 * size) to_skip = batches_to_skip;
    });
  };
  executor.for_ranges(starts.size(), decide, words_a_task);
  return undecided;
}

void filter_in_lockstep(const CpuExecutor& executor, const TraceView& trace, const VocabularyView& words,
                        CodeId condition, const Bitmap& events) {
  const auto filter = [&](size_t begin, size_t end) {
    for_each_batch(events, begin, end, [&](const Lanes& lanes, size_t first, std::span<const uint64_t> batch) {
      LaneValues values;
      evaluate_lanes(trace, words, condition, lanes, {}, values);
      LaneMoves::quickest().put_back(batch, values.holding(lanes), &events[first]);
    });
  };
  executor.for_ranges(events.size(), filter, words_a_task);
}

}  // namespace clew::engine
