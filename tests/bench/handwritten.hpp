// The first peer: what a programmer would write for each benchmark chain, knowing the halo trace's layout.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "store/base/portable.hpp"

namespace clew::bench {

inline constexpr size_t chain_count = 4;
using HandwrittenCounters = std::array<std::function<uint64_t()>, chain_count>;

enum HaloType : uint8_t { SendNorth, SendSouth, SendEast, SendWest, ReceiveNorth, ReceiveSouth, ReceiveEast };

struct BareColumns {
  const uint8_t* type;
  const Index* partner;
  const int32_t* peer;
  Index events;
  Index events_each;

  CLEW_INLINE bool sends(Index event) const { return type[event] < ReceiveNorth; }

  /// The first event after `event` on its process whose type is in the bit mask `visible`, or else `event`.
  CLEW_INLINE Index next_of(Index event, uint32_t visible) const {
    const Index end = event - event % events_each + events_each;
    for (Index next = event + 1; next != end; ++next) {
      if ((visible >> type[next] & 1) != 0) return next;
    }
    return event;
  }
};

struct Delivered {
  CLEW_INLINE static bool at(const BareColumns& halo, Index event) {
    return halo.sends(event) && !halo.sends(halo.partner[event]);
  }
};

struct ThreeHops {
  CLEW_INLINE static bool at(const BareColumns& halo, Index event) {
    if (!halo.sends(event)) return false;
    const Index second = halo.partner[event] + 1;
    if (second % halo.events_each == 0 || !halo.sends(second)) return false;
    const Index third = halo.partner[second] + 1;
    return third % halo.events_each != 0 && halo.sends(third);
  }
};

struct Atomic {
  CLEW_INLINE static bool at(const BareColumns& halo, Index event) {
    constexpr uint32_t visible = 1 << SendNorth | 1 << ReceiveSouth | 1 << ReceiveEast;
    return halo.type[event] == SendNorth && halo.type[halo.next_of(event, visible)] == ReceiveSouth;
  }
};

struct Answered {
  CLEW_INLINE static bool at(const BareColumns& halo, Index event) {
    if (halo.type[event] != SendSouth) return false;
    const Index answer = halo.next_of(event, 1 << SendSouth | 1 << ReceiveNorth);
    return halo.type[answer] == ReceiveNorth && halo.peer[answer] == halo.peer[event];
  }
};

/// Both take columns on the host, which must outlive the counters.
HandwrittenCounters handwritten_loops(const BareColumns& halo);
HandwrittenCounters handwritten_kernels(const BareColumns& halo);

}  // namespace clew::bench
