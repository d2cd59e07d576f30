// Most side trips look at the receiver of a message and come back. They take nothing on their own process, so the atoms
// after them have nothing to pass over.
#pragma once

#include <map>

#include "matcher/engine/event_sets.hpp"

namespace clew::engine {

/// The events that the cursor can be on at `address`, by the classes of the atom that must have taken it.
template <class Executor>
EventSet possible_cursors(const Site<Executor>& site, const EventSets<Executor>& sets, const Program& program,
                          Address address) {
  while (address != 0 && !program.code[address].join) {
    const Instruction& before = program.code[--address];
    if (before.opcode == Opcode::Take) return {site.classes(before.test.classes), {}};
    if (before.opcode == Opcode::Jump || before.opcode == Opcode::Accept || is_follow(before.opcode)) break;
  }
  return sets.everything();
}

/// Where the side trip at `trip` follows its message, if it takes nothing new before that and follows no other.
inline std::optional<Address> only_follow_of(const Program& program, Address trip, bool pinned) {
  std::optional<Address> follow;
  for (Address address = trip + 1; address + 1 < program.code[trip].argument; ++address) {
    const Instruction& step = program.code[address];
    if (step.join && !follow) return std::nullopt;
    if (step.opcode == Opcode::Not) {
      address = step.argument - 1;
    } else if (is_follow(step.opcode)) {
      if (follow) return std::nullopt;
      follow = address;
    } else if (!follow) {
      const bool moves = step.opcode == Opcode::Take && !std::exchange(pinned, false);
      if (moves || step.opcode == Opcode::Split || step.opcode == Opcode::Trip) return std::nullopt;
    }
  }
  return follow;
}

/// How many of `sends` go to their own process, or to several.
template <class Executor>
uint64_t count_possible_returns(const Site<Executor>& site, const Bitmap& sends) {
  site.bring({column::peers});
  const TraceView trace = site.trace();
  const uint64_t* const send = sends.data();
  return site.everywhere(site.executor.sum(sends.size(), [=] CLEW_HD(size_t word) {
    EventNumber found = 0;
    EventNumber end = 0;
    int64_t pid = 0;
    for (uint64_t rest = send[word]; rest != 0; rest &= rest - 1) {
      const EventId event{static_cast<EventNumber>(64 * word + lowest_one(rest))};
      if (event.value >= end) {
        const Process& process = trace.process_of(event);
        end = process.first.value + process.event_count;
        pid = process.pid.value;
      }
      const int64_t peer = trace.peer(event);
      found += peer == pid || peer == absent ? 1 : 0;
    }
    return found;
  }));
}

template <class Executor>
class HarmlessTrips {
 public:
  HarmlessTrips(const Site<Executor>& site, EventSets<Executor>& sets, const Program& program)
      : site_(site), sets_(sets), program_(program) {}

  /// True only if the atoms after the side trip at `trip` pass over nothing, wherever it sets out.
  bool include(Address trip, bool pinned) {
    if (!program_.code[trip].passes_over) return true;
    const std::optional<Address> follow = only_follow_of(program_, trip, pinned);
    if (!follow) return false;
    const auto is_delivered = [](const EventClass& type) {
      return is_send(type.kind) && type.linkage != Linkage::None;
    };
    const ClassSet sends =
        possible_cursors(site_, sets_, program_, *follow).classes & ClassSet::where(site_.host_trace, is_delivered);
    const auto [entry, added] = go_elsewhere_.try_emplace(sends, true);
    if (added && !sends.empty()) entry->second = count_possible_returns(site_, sets_.bits({sends, {}})) == 0;
    return entry->second;
  }

 private:
  const Site<Executor>& site_;
  EventSets<Executor>& sets_;
  const Program& program_;
  std::map<ClassSet, bool> go_elsewhere_;
};

}  // namespace clew::engine
