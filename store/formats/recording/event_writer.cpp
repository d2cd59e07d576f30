#include "store/formats/recording/event_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "store/trace/notes.hpp"

namespace clew::recording {
namespace {

using wire::Role;

bool is_reserved(std::string_view attribute) {
  return attribute == "name" || attribute == "op" || attribute == "site" ||
         std::ranges::find(derived_attributes, attribute) != derived_attributes.end();
}

CallPart part_in(const Rank& rank, const wire::Signature& call) {
  return {*rank.memberships.find(call.comm), call.tag, rank.file.call_count()};
}

/// Bytes by peer, ascending. A neighbour that is listed twice has their sum.
std::vector<std::pair<int32_t, int64_t>> bytes_by_peer(const std::vector<wire::Share>& shares, Side side) {
  std::vector<std::pair<int32_t, int64_t>> peers;
  for (const wire::Share& share : shares) {
    const int64_t bytes = side == Side::Sources ? share.given : share.taken;
    for (int32_t i = 0; bytes > 0 && i < share.count; ++i) peers.emplace_back(share.first + i, bytes);
  }
  std::ranges::sort(peers);
  size_t kept = 0;
  for (const auto& [peer, bytes] : peers) {
    if (kept != 0 && peers[kept - 1].first == peer) {
      peers[kept - 1].second += std::min(bytes, INT64_MAX - peers[kept - 1].second);
    } else {
      peers[kept++] = {peer, bytes};
    }
  }
  peers.resize(kept);
  return peers;
}

}  // namespace

EventWriter::EventWriter(Job& job, EventSink& sink, Roster& roster, Companion* companion, Rehearsal* rehearsal)
    : job_(job),
      sink_(sink),
      roster_(roster),
      companion_(companion),
      rehearsal_(rehearsal),
      vocabulary_(job, sink, roster),
      collectives_(sink),
      attributes_{} {
  // A run without MPI uses only the standard ones.
  const size_t count = job.size() == 0 ? static_cast<size_t>(Field::AnySource) : field_names.size();
  for (size_t field = 0; field < count; ++field) attributes_[field] = sink.attribute(field_names[field]);
}

Pid EventWriter::pid_of(Lane& lane) {
  if (lane.pid) return *lane.pid;
  const bool is_rank = lane.rank.identity().world_size != 0;
  lane.pid = is_rank ? roster_.new_process(lane.rank.number()) : roster_.new_process(lane.rank.identity().origin);
  return *lane.pid;
}

void EventWriter::add_guest_calls(Lane& lane, int64_t time) {
  const Companion::Progress progress = companion_->add_before(lane.guest->index, pid_of(lane), time);
  lane.events += static_cast<int64_t>(progress.added);
  lane.guest->next_time = progress.next_time;
}

void EventWriter::name_tag(const NamedTag& named) {
  const TextId text = sink_.text(named.name);
  if (tag_names_.try_emplace(named.tag, text).first->second != text) {
    sink_.omit(fmt::format("the name '{}' for tag {}, which has another", named.name, named.tag));
  }
}

Channel EventWriter::channel_of(const Rank& rank, const wire::Signature& call) {
  const Membership& member = *rank.memberships.find(call.comm);
  // Ranks serve as the ends, because all threads of a rank share its channels.
  const Pid own{rank.number()};
  const Pid peer{call.peer == wire::none ? wire::none : member.peers[call.peer]};
  return {call.role == Role::Send ? own : peer, call.role == Role::Send ? peer : own, member.comm.value, call.tag};
}

void EventWriter::add(Lane& lane, Kind kind, SiteTexts texts, TextId name, const Moment& moment) {
  sink_.add({pid_of(lane), kind, name, texts.op, texts.site});
  ++lane.events;
  set(Field::PostedEvents, moment.posted_events);
  if (moment.truncated) set(Field::Truncated, 1);
  if (!roster_.keeps_times()) return;
  set(Field::Time, std::max<int64_t>(moment.time + lane.time_offset, 0));
  set(Field::Duration, moment.duration);
  set(Field::PostedNs, moment.posted_ns);
}

void EventWriter::describe(const Lane& lane, const Operation& operation, const wire::Signature& call, Side side) {
  vocabulary_.describe(lane.rank, call, side, [&](Field field, int64_t value) { set(field, value); });
  if (operation.announced) set(Field::Req, operation.turn);
}

void EventWriter::add_call(Lane& lane, Kind kind, const Operation& operation, const wire::Signature& call,
                           const Moment& moment) {
  TextId name{};
  if (!tag_names_.empty() && (call.role == Role::Send || call.role == Role::Receive)) {
    if (const auto named = tag_names_.find(call.tag); named != tag_names_.end()) name = named->second;
  }
  add(lane, kind, vocabulary_.texts(lane.rank, call.site), name, moment);
  describe(lane, operation, call, kind == Kind::Receive ? Side::Targets : Side::Sources);
}

void EventWriter::add_message(Lane& lane, Kind kind, const Operation& operation, const Moment& moment) {
  add_call(lane, kind, operation, operation.call, moment);
  if (operation.probed) set(Field::Probed, 1);
  if (const int64_t between = lane.events - 1 - operation.events_before_probe;
      operation.events_before_probe != absent && between > 0) {
    set(Field::ProbedEvents, between);
  }
  if (operation.capacity != operation.call.taken.bytes) set(Field::Capacity, operation.capacity);
  const auto thought = std::ranges::lower_bound(lane.afterthoughts, operation.turn, {}, &Afterthought::turn);
  if (thought != lane.afterthoughts.end() && thought->turn == operation.turn) {
    if (thought->cancelled) set(Field::Cancelled, 1);
    if (thought->uncertain) set(Field::Uncertain, 1);
    set(Field::CompletedEvents, thought->completed_events);
    if (thought->off_channel) return;
  }
  sink_.enqueue(channel_of(lane.rank, operation.call), operation.turn);
  if (rehearsal_ != nullptr && operation.overlapped_until != 0) rehearsal_->overlapped(operation.overlapped_until);
}

bool EventWriter::add_pairs(Lane& lane, Side side, const Operation& operation, const Moment& moment) {
  const CallPart part = part_in(lane.rank, operation.call);
  const int32_t own = lane.rank.number();
  wire::Signature call = operation.call;
  bool any = false;
  for (const auto& [peer, bytes] : bytes_by_peer(operation.shares, side)) {
    const int32_t other = part.member.peers[peer];
    if (other == own) continue;
    call.given.bytes = call.taken.bytes = bytes;
    const MessageId message =
        collectives_.message_of(part, side == Side::Sources ? Ends{own, other} : Ends{other, own});
    add_call(lane, side == Side::Sources ? Kind::Send : Kind::Receive, operation, call, moment);
    set(Field::Peer, other);
    sink_.join(message);
    any = true;
  }
  return any;
}

// MPI promises that one member waits for another only where data flows between them, and in a barrier.
bool EventWriter::add_collective(Lane& lane, Side side, const Operation& operation, const Moment& moment) {
  const wire::Signature& call = operation.call;
  const CallPart part = part_in(lane.rank, call);
  const Membership& member = part.member;
  const bool gives = side == Side::Sources;
  if (call.role == Role::Pairwise && !job_.is_dense(member, call.tag).value_or(false)) {
    return add_pairs(lane, side, operation, moment);
  }
  if (call.role != Role::Barrier && (gives ? call.given : call.taken).bytes <= 0) return false;
  const auto add_to = [&](Ends ends, Kind giving) {
    const MessageId message = collectives_.message_of(part, ends);
    add_call(lane, gives ? giving : Kind::Receive, operation, call, moment);
    sink_.join(message);
  };
  const int32_t root = call.peer >= 0 ? member.peers[call.peer] : lane.rank.number();
  if (call.role == Role::FromRoot) {
    add_to(Ends::from(root), Kind::Multicast);
  } else if (call.role == Role::ToRoot) {
    add_to(Ends::to(gives ? root : lane.rank.number()), Kind::Send);
  } else if (call.role != Role::Prefix) {
    add_to(Ends::from_side(!member.side ? 0 : gives ? *member.side : 1 - *member.side), Kind::Multicast);
  } else {
    // Each rank reaches all above it, and no other. Two ranks are joined at the highest bit in which they differ.
    const int64_t before = lane.events;
    for (int bit = 0; member.members > int64_t{1} << bit; ++bit) {
      const bool upper = (member.rank >> bit & 1) != 0;
      const bool has_upper_half = (member.rank >> bit | 1) << bit < member.members;
      if (upper != gives && has_upper_half) add_to(Ends::across_bit(bit, member.rank), Kind::Multicast);
    }
    return lane.events != before;
  }
  return true;
}

void EventWriter::leave_collective(const Lane& lane, const wire::Signature& call) {
  const CallPart part = part_in(lane.rank, call);
  if (collectives_.leave(part) && forgets_) job_.forget_votes(part.member.comm, part.number);
}

void EventWriter::note_access(wire::Role role) {
  if (std::exchange(noted_access_[role == Role::File ? 1 : 0], true)) return;
  sink_.notes().missing_edges.push_back(fmt::format("{} calls are user events, without the order that they enforce",
                                                    role == Role::File ? "MPI's file" : "one-sided"));
}

void EventWriter::begin(Lane& lane, Operation& operation, const Moment& moment) {
  const wire::Signature& call = operation.call;
  if (call.role == Role::Send) {
    add_message(lane, Kind::Send, operation, moment);
    operation.gave = true;
  } else if (wire::is_collective(call.role)) {
    operation.gave = add_collective(lane, Side::Sources, operation, moment);
  } else if (call.role == Role::Window || call.role == Role::File) {
    note_access(call.role);
    vocabulary_.begin_meeting(lane.rank, call);
    add_call(lane, Kind::User, operation, call, moment);
    operation.gave = true;
  } else if (call.role == Role::Counted) {
    std::string function = job_.sites()[*lane.rank.sites.find(call.site)]->op;
    if (!function.empty()) function[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(function[0])));
    sink_.omit("calls of MPI_" + function);
  } else if (call.comm == wire::LocalComm::Unknown) {
    sink_.omit("operations on a communicator that has members of another job, or whose making was not seen");
  } else if (call.role == Role::Quiet) {
    vocabulary_.begin_meeting(lane.rank, call);
  }
}

void EventWriter::finish(Lane& lane, const Operation& operation, const Moment& moment) {
  if (operation.call.role == Role::Receive) return add_message(lane, Kind::Receive, operation, moment);
  if (!wire::is_collective(operation.call.role)) return;
  if (!add_collective(lane, Side::Targets, operation, moment) && !operation.gave) {
    add_call(lane, Kind::User, operation, operation.call, moment);
  }
  leave_collective(lane, operation.call);
}

void EventWriter::withdraw(Lane& lane, const Operation& operation, const Moment& moment) {
  // A collective often fails on the one member that disagrees with the others.
  if (wire::is_collective(operation.call.role)) {
    add(lane, Kind::User, vocabulary_.texts(lane.rank, operation.call.site), {}, moment);
    describe(lane, operation, operation.call, main_side(operation.call));
    set(Field::Failed, 1);
    leave_collective(lane, operation.call);
  }
  if (rehearsal_ != nullptr && operation.call.role == Role::Send && operation.gave) {
    rehearsal_->cancelled(channel_of(lane.rank, operation.call), operation.turn);
  }
}

void EventWriter::mark(Lane& lane, const Operation& operation, std::string_view op, Side side, wire::SiteId site,
                       const Moment& moment) {
  add(lane, Kind::User, {sink_.text(op), vocabulary_.texts(lane.rank, site).site}, {}, moment);
  describe(lane, operation, operation.call, side);
}

void EventWriter::add_user_event(Lane& lane, wire::SiteId site, int64_t time, std::string_view name,
                                 Content attributes) {
  add(lane, Kind::User, vocabulary_.texts(lane.rank, site), sink_.text(name), {time});
  for (auto count = attributes.next<uint8_t>(); count > 0; --count) {
    const std::string_view attribute = attributes.text();
    const auto value = attributes.next<int64_t>();
    require(!attribute.empty());
    if (is_reserved(attribute)) {
      sink_.omit(fmt::format("user attribute '{}': the name is reserved", attribute));
      continue;
    }
    try {
      sink_.set(sink_.attribute(attribute), value);
    } catch (const LimitError&) {
      sink_.omit(fmt::format("user attributes with a name beyond the first {}", max_user_attributes));
    }
  }
}

}  // namespace clew::recording
