// Decides for all events at once where their routes end, in linear work however long these are. One event in each word
// of a bitmap is a station. Workers walk from each station to the next, pointer jumping tells each station how its
// route ends, and a second walk hands that to the events between.
#pragma once

#include "matcher/engine/filter_view.hpp"
#include "matcher/engine/routes.hpp"
#include "matcher/engine/site.hpp"

namespace clew::engine {

/// Of an event that is no multicast, or `no_event()`.
CLEW_INLINE EventId only_receiver(const TraceView& trace, EventId event) {
  const EventClass& type = trace.class_of(event);
  if (type.kind != Kind::Send || type.linkage == Linkage::None) return no_event();
  if (type.linkage == Linkage::Pair) return trace.partner(event);
  Slot slot{};
  return trace.groups.first_slot(trace.group(event), Side::Targets, slot) ? trace.groups.member(slot) : no_event();
}

/// The moves from the first atom of one round to that of the next.
struct RouteMoves {
  struct Move {
    bool follows;
    FilterView filter;  ///< Without `visible`, all events are.
  };

  Move moves[most_loop_atoms];
  unsigned count;

  /// `no_event()` if a move leads nowhere. The atoms are not tested.
  CLEW_INLINE EventId next(const TraceView& trace, EventId event) const {
    for (unsigned i = 0; i < count && event != no_event(); ++i) {
      const Move& move = moves[i];
      if (move.follows) {
        event = only_receiver(trace, event);
      } else {
        event = move.filter.visible != nullptr ? move.filter.next(trace, event) : trace.successor(event);
      }
    }
    return event;
  }
};

/// The number of a station, which is that of its word, or one of the two endings of a route.
using RouteStop = uint32_t;

struct RouteWalker {
  static constexpr RouteStop lost = UINT32_MAX - 1;
  static constexpr RouteStop arrived = UINT32_MAX;

  TraceView trace;
  RouteMoves moves;
  const uint64_t* onward;
  const uint64_t* goals;

  /// Scattered, so that a route with a period does not keep missing them.
  CLEW_INLINE static EventId station(size_t word) {
    return {static_cast<EventNumber>(64 * word + (word * 0x9E3779B97F4A7C15 >> 58))};
  }

  CLEW_INLINE EventId next(EventId event) const { return moves.next(trace, event); }

  CLEW_INLINE bool ends_leg(EventId event) const {
    return !has_bit(onward, event.value) || event == station(event.value / 64);
  }

  CLEW_INLINE RouteStop next_stop(EventId event) const {
    EventId seen = event;  // Only a damaged file has a cycle, but that must not hang a GPU.
    for (EventNumber rounds = 1;; ++rounds) {
      event = next(event);
      if (event == no_event() || event == seen) return lost;
      if (ends_leg(event)) break;
      if ((rounds & (rounds - 1)) == 0) seen = event;
    }
    if (has_bit(onward, event.value)) return static_cast<RouteStop>(event.value / 64);
    return has_bit(goals, event.value) ? arrived : lost;
  }
};

/// Events whose routes go on, and those from which they are known to end well. No event is in both.
struct RouteSets {
  Bitmap onward;
  Bitmap goals;
};

/// Decides the routes that end after one round, and marks in `entered` where the others go.
template <class Executor>
RouteSets shorten_routes(const Executor& executor, const RouteWalker& walker, const Bitmap& entered_bits) {
  const size_t words = entered_bits.size();
  const RouteSets shorter{executor.template allocate<uint64_t>(words), executor.template allocate<uint64_t>(words)};
  uint64_t* const onward = shorter.onward.data();
  uint64_t* const goals = shorter.goals.data();
  uint64_t* const entered = entered_bits.data();
  executor.for_each(words, [=] CLEW_HD(size_t word) {
    uint64_t going_on = 0;
    uint64_t arriving = walker.goals[word];
    for (uint64_t rest = walker.onward[word]; rest != 0; rest &= rest - 1) {
      const unsigned bit = lowest_one(rest);
      const EventId next = walker.next({static_cast<EventNumber>(64 * word + bit)});
      if (next == no_event()) continue;
      arriving |= uint64_t{has_bit(walker.goals, next.value)} << bit;
      if (!has_bit(walker.onward, next.value)) continue;
      going_on |= uint64_t{1} << bit;
      set_shared_bit(entered, next.value);
    }
    onward[word] = going_on;
    goals[word] = arriving;
  });
  return shorter;
}

/// Replaces the next stop of each station by its ending.
template <class Executor>
Buffer<RouteStop> jump_to_endings(const Executor& executor, Buffer<RouteStop> stops) {
  constexpr unsigned jumps = 8;
  Buffer<RouteStop> further = executor.template allocate<RouteStop>(stops.size());
  uint64_t open = stops.size();
  for (size_t reach = 1; open != 0 && reach < stops.size(); reach *= jumps) {
    const RouteStop* const from = stops.data();
    RouteStop* const to = further.data();
    open = executor.sum(stops.size(), [=] CLEW_HD(size_t word) {
      RouteStop stop = from[word];
      for (unsigned jump = 1; jump < jumps && stop < RouteWalker::lost; ++jump) stop = from[stop];
      to[word] = stop;
      return stop < RouteWalker::lost;
    });
    std::swap(stops, further);
  }
  return stops;
}

/// Those of the walker's `onward` whose routes end well.
template <class Executor>
Bitmap walk_legs(const Executor& executor, const RouteWalker& walker, const Bitmap& entered_bits) {
  const size_t words = entered_bits.size();
  const Buffer<RouteStop> next_stops = executor.template allocate<RouteStop>(words);
  RouteStop* const next_stop = next_stops.data();
  executor.for_each(words, [=] CLEW_HD(size_t word) {
    const EventId station = RouteWalker::station(word);
    next_stop[word] = has_bit(walker.onward, station.value) ? walker.next_stop(station) : RouteWalker::lost;
  });
  const Buffer<RouteStop> endings = jump_to_endings(executor, next_stops);
  const RouteStop* const ending = endings.data();

  // Every event lies on the leg from a station, or from an event that no route enters.
  const uint64_t* const entered = entered_bits.data();
  const Bitmap found_bits = executor.template zeroed<uint64_t>(words);
  uint64_t* const found = found_bits.data();
  executor.for_each(words, [=] CLEW_HD(size_t word) {
    const EventId station = RouteWalker::station(word);
    const uint64_t beginnings = ~entered[word] | uint64_t{1} << station.value % 64;
    for (uint64_t rest = walker.onward[word] & beginnings; rest != 0; rest &= rest - 1) {
      EventId event{static_cast<EventNumber>(64 * word + lowest_one(rest))};
      const RouteStop stop = event == station ? static_cast<RouteStop>(word) : walker.next_stop(event);
      if ((stop < RouteWalker::lost ? ending[stop] : stop) != RouteWalker::arrived) continue;
      do {
        set_shared_bit(found, event.value);
        event = walker.next(event);
      } while (!walker.ends_leg(event));
    }
  });
  return found_bits;
}

/// The goals, and the events whose routes lead to one through `onward` alone.
template <class Executor>
Bitmap walk_routes(const Site<Executor>& site, const RouteMoves& moves, RouteSets sets) {
  const Executor& executor = site.executor;
  const auto walker = [&] { return RouteWalker{site.trace(), moves, sets.onward.data(), sets.goals.data()}; };
  const Bitmap entered = executor.template zeroed<uint64_t>(site.word_count());
  // A round in the order of the trace is cheaper than a walk, as long as it decides half of what is open.
  for (uint64_t open = count_bits(executor, sets.onward); open != 0;) {
    sets = shorten_routes(executor, walker(), entered);
    const uint64_t before = std::exchange(open, count_bits(executor, sets.onward));
    if (open > before / 2) return combine(executor, sets.goals, BitOp::Or, walk_legs(executor, walker(), entered));
  }
  return sets.goals;
}

}  // namespace clew::engine
