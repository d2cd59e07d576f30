#pragma once

#include "matcher/engine/memo.hpp"
#include "matcher/program/program.hpp"
#include "store/trace/block_view.hpp"

namespace clew::engine {

/// Reads like a FilterView, but has no index: it looks at one event after another.
struct BlockFilter {
  const Program* program;
  const Filter* filter;

  bool shows(const BlockView& trace, EventId event) const {
    const auto fitted = [&](AtomTest entry) { return fits(trace, program->vocabulary->view(), entry, event); };
    return (!program->within || has_bit(program->within->events.data(), event.value)) &&
           (filter->entries.empty() || std::ranges::any_of(filter->entries, fitted));
  }

  EventId next(const BlockView& trace, EventId after) const {
    const VocabularyView words = program->vocabulary->view();
    const EventNumber end = trace.process_end(after);
    for (EventId event{after.value + 1}; event.value < end; ++event.value) {
      const auto agrees = [&](Field key) {
        return read_field(trace, words, key, event) == read_field(trace, words, key, after);
      };
      if (shows(trace, event) && std::ranges::all_of(filter->per, agrees)) return event;
    }
    return no_event();
  }
};

/// Reads like a ProgramView, for a few searches on a trace that is not to be unpacked.
struct BlockProgram {
  static constexpr bool travels = false;

  BlockView trace;
  VocabularyView words;
  const Instruction* code;
  const BlockFilter* filters;
  MemoView memo;
};

}  // namespace clew::engine
