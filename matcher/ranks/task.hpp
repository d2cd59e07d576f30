// One search on one rank. It owns its stack, so that it can wait for other ranks while other searches run.
#pragma once

#include <variant>

#include "matcher/engine/backtracker.hpp"
#include "matcher/ranks/baggage.hpp"
#include "matcher/ranks/letters.hpp"

namespace clew::ranks {

class Traveller;
struct Task;

/// A share's events, and those of other ranks that a task has captured.
struct TaskEvents : TraceView {
  const Packer* packer = nullptr;
  const Keepsakes* keepsakes = nullptr;
};

inline int64_t read_field(const TaskEvents& events, const VocabularyView& /*words*/, Field field, EventId event) {
  return events.packer->read(field, event, *events.keepsakes);
}

struct Answer {
  bool accepted;
  bool influenced;
  std::span<const EventNumber> trail;
};

/// What the backtracker of the running task reads, and how it reaches the other ranks.
struct TaskView {
  static constexpr bool travels = true;

  struct Memo {
    Traveller* traveller;
    engine::MemoView known;

    engine::Known get(uint32_t row, EventId event) const { return known.get(row, event); }
    void learn(uint32_t row, EventId event, engine::Known fact) const;
  };

  /// Nothing if the task must wait.
  std::optional<Answer> ask(Address follow, EventId send, Registers registers) const;
  /// False if the task must wait for another that is finding out the same.
  bool claim(uint32_t row, EventId event) const;
  void note_influence() const;

  TaskEvents trace;
  VocabularyView words;
  const Instruction* code;
  const engine::FilterView* filters;
  Memo memo;
};

/// A leg and its baggage.
struct Journey {
  Leg leg;
  Baggage baggage;
  EventId send = {};  ///< Known only where it sets out.
};

/// An entry of the memo.
using MemoKey = std::pair<uint32_t, EventId>;

struct Task {
  template <engine::Purpose purpose>
  using Search = engine::Backtracker<purpose, engine::Unobserved, TaskView>;

  enum class Job : uint8_t { Start, Question, Errand };

  Job job = Job::Start;
  Journey journey;  ///< Of a start, only the origin.
  Rank asker = {};
  Ticket ticket = {};
  MatchNumber match = {};

  EventId entry = {};  ///< Where the search begins: the start, or one receive after another.
  Slot target = {};    ///< That receive's place in its group.
  uint64_t steps = 0;
  bool influenced = false;
  std::vector<EventId> taken;  ///< For the reply.

  std::variant<std::monostate, Search<engine::Purpose::Decide>, Search<engine::Purpose::List>,
               Search<engine::Purpose::Cover>>
      search;
  std::vector<engine::Frame> frames;
  std::vector<EventNumber> trail;
  std::vector<uint32_t> buckets;
  std::vector<int64_t> registers;
  Keepsakes keepsakes;
  std::vector<MemoKey> claims;   ///< Innermost last.
  std::vector<Journey> errands;  ///< Those that marks on the trail point to.
};

}  // namespace clew::ranks
