// The words in which a trace is described.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "store/hypergraph/hypergraph.hpp"

namespace clew {

/// A process as the user knows it. Pids need not be dense.
using Pid = Id<struct PidTag, int64_t>;
/// A process's position among the trace's processes, which are sorted by pid.
using ProcessIndex = Id<struct ProcessTag>;
/// An entry of the trace's table of names, operations and sites. Entry 0 is the empty text.
using TextId = Id<struct TextTag>;
using ClassId = Id<struct ClassTag>;
/// A recorded attribute: one of `standard_attributes`, or a user's own after those.
using AttributeId = Id<struct AttributeTag>;

/// Of a trace in the usual build; and in any build, of one process or of a growing trace.
inline constexpr uint32_t max_narrow_events = 2'000'000'000;
inline constexpr uint64_t max_wide_events = 60'000'000'000;
inline constexpr EventNumber max_events = wide_build ? max_wide_events : max_narrow_events;
/// Each has two rows of a store, whose keys have 31 bits. The same goes for channels.
inline constexpr uint32_t max_groups = (uint32_t{1} << 30) - 1;
inline constexpr uint32_t max_processes = uint32_t{1} << 24;
inline constexpr uint32_t max_user_attributes = 256;

/// In a file, so that both builds write the same one.
constexpr uint32_t stored_link_width(uint64_t events) { return events <= max_narrow_events ? 4 : 8; }

/// Throws LimitError, with the remedy if there is one. `events` are more than `max_events`; `where` begins the message.
[[noreturn]] void refuse_events(uint64_t events, const std::string& where = {});
[[noreturn]] void refuse_long_process(Pid pid);

/// W, R, M and U.
enum class Kind : uint8_t { Send, Receive, Multicast, User };

CLEW_HD constexpr bool is_send(Kind kind) { return kind == Kind::Send || kind == Kind::Multicast; }
CLEW_HD constexpr Side side_of(Kind kind) { return is_send(kind) ? Side::Sources : Side::Targets; }
constexpr char letter_of(Kind kind) { return "WRMU"[static_cast<unsigned>(kind)]; }

/// What an event's entry in the link column means.
enum class Linkage : uint8_t {
  None,   ///< It is a user event, or alone in its hyperedge. The entry is 0.
  Pair,   ///< Its hyperedge is one send and one receive. The entry is the other event.
  Group,  ///< Its hyperedge is any other. The entry is a GroupId.
};

/// What many events have in common. A trace has few classes, so an atom is decided once a class, not once an event.
struct EventClass {
  Kind kind;
  Linkage linkage;
  TextId name;
  TextId op;
  TextId site;

  friend bool operator==(const EventClass&, const EventClass&) = default;
};

struct Process {
  Pid pid;
  int64_t rank;
  EventId first;
  uint32_t event_count;
  uint64_t first_index = 0;  ///< How many of its events have left a window.
};

/// An event as the user names it: [pid, index].
struct Place {
  Pid pid;
  uint64_t index;

  friend bool operator==(const Place&, const Place&) = default;
  friend std::strong_ordering operator<=>(const Place&, const Place&) = default;
};

/// Every trace has these attributes, in this order. `peer` is the one that was recorded; TraceView::peer is the one
/// that chains see.
inline constexpr std::array<std::string_view, 10> standard_attributes = {"tag", "peer",   "bytes",  "comm", "buf",
                                                                         "req", "stream", "device", "time", "duration"};

namespace attribute {
inline constexpr AttributeId tag{0}, peer{1}, bytes{2}, comm{3}, buf{4}, req{5}, stream{6}, device{7}, time{8},
    duration{9};
}

/// Attributes that follow from where an event stands. No recorded attribute may have one of these names.
inline constexpr std::array<std::string_view, 8> derived_attributes = {"pid",    "index", "spid", "rpid",
                                                                       "fanout", "fanin", "rank", "peer_rank"};

}  // namespace clew
