// The memory of one backtracking worker. Nothing grows: a search that does not fit is run again with more room.
#pragma once

#include "matcher/program/instruction.hpp"

namespace clew::engine {

/// The deepest stack. A frame's `address` must be able to hold a position on it.
inline constexpr uint32_t max_frames = 1U << 26;

struct alignas(16) Frame {
  enum Kind : uint8_t {
    Choice,      ///< A Split whose second way has not been tried.
    LastChoice,  ///< A Split on its second way, kept to tell the memo how it ends.
    Trip,
    Negation,
    Fan,         ///< A follow that is working through the targets of a group.
    Write,       ///< A register's earlier value.
    Clearing,    ///< Which registers were set before a Clear.
    PassedOver,  ///< An event that a side trip took.
    Proviso,     ///< Something before it was undecided, so one of the two endings is too.
  };
  struct Cursor {
    EventId at;
    uint32_t passed;
    uint32_t trail;
  };
  struct Targets {
    EventId first;
    Slot current;
    uint32_t trail;
  };
  struct Earlier {
    uint32_t low;
    uint32_t high;
  };
  struct Passed {
    EventId event;
    uint32_t next_in_bucket;
    EventId furthest;
  };

  uint32_t kind : 4;
  uint32_t flag : 1;  ///< The cursor was pinned. Write: it was set. Fan: a target was undecided. Proviso: on Accept.
  uint32_t address : 27;  ///< For a Write, the register; for PassedOver, the stay on a process that it belongs to.
  union {
    Cursor cursor;
    Targets targets;
    Earlier earlier;
    Passed passed;
  };
};

/// The trail lists the events taken on the way to here. Between them stand marks of two words, `mark_bit | memo row`
/// and an event, each saying that everything from that memo entry on is on the trail already.
inline constexpr EventNumber mark_bit = ~(no_event_number >> 1);
static_assert(max_events <= mark_bit);

struct Workspace {
  Frame* frames = nullptr;
  EventNumber* trail = nullptr;
  uint32_t* passed_buckets = nullptr;  ///< Heads of hash chains through the PassedOver frames, counted from 1.
  uint32_t* mark_buckets = nullptr;    ///< Where on the trail a mark stood last. It may be gone since.
  uint32_t frame_capacity = 0;
  uint32_t trail_capacity = 0;
  uint32_t bucket_count = 0;  ///< A power of two, or 0 if there is no trail.

  CLEW_INLINE uint32_t bucket(EventNumber a, uint32_t b) const {
    return static_cast<uint32_t>((a + (uint64_t{b} << 32)) * 0x9E3779B97F4A7C15 >> 36) & (bucket_count - 1);
  }

  /// The workspace of worker number `worker`, if this is that of worker 0 and they lie side by side.
  CLEW_INLINE Workspace of_worker(size_t worker) const {
    Workspace own = *this;
    own.frames += worker * frame_capacity;
    own.trail += worker * trail_capacity;
    own.passed_buckets += worker * bucket_count;
    own.mark_buckets += worker * bucket_count;
    return own;
  }
};

}  // namespace clew::engine
