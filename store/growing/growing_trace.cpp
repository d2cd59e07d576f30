#include "store/growing/growing_trace.hpp"

#include <fmt/format.h>

#include "store/base/cpu_executor.hpp"
#include "store/trace/runs.hpp"

namespace clew {

/// A snapshot as it takes shape. All but `numbers` are by event number.
struct GrowingTrace::Layout {
  Buffer<uint32_t> seats;
  Buffer<uint32_t> numbers;            ///< By seat.
  std::vector<uint32_t> process_ends;  ///< By order of arrival.
  Buffer<EventNumber> links;
  Buffer<Linkage> linkages;
  Buffer<Doubts> doubts;
  uint32_t group_count = 0;

  void link(Seat seat, Linkage linkage, uint32_t to) const {
    linkages[numbers[seat.value]] = linkage;
    links[numbers[seat.value]] = to;
  }
};

GrowingTrace::GrowingTrace(const Options& options)
    : window_(options.window), channels_(options.store), messages_(options.store) {}

void GrowingTrace::use_recorder(OpenChannels::TurnLimit turn_limit) {
  from_recorder_ = true;
  turn_limit_ = std::move(turn_limit);
}

void GrowingTrace::add(const EventHeader& header) {
  Seat seat{static_cast<uint32_t>(states_.size())};
  if (!free_seats_.empty()) {
    seat = free_seats_.back();
    free_seats_.pop_back();
    states_[seat.value] = State::Unqueued;
    for (GrowingColumn& column : attribute_columns()) column.set(seat.value, absent);
  } else if (seat.value == max_narrow_events) {
    throw LimitError(fmt::format("a trace keeps at most {} events at a time; --window keeps fewer", max_narrow_events));
  } else {
    states_.push_back(State::Unqueued);
  }
  const ProcessIndex index = process(header.pid);
  if (index.value >= seats_by_process_.size()) seats_by_process_.resize(index.value + 1);
  seats_by_process_[index.value].push_back(seat);
  process_indexes_.set(seat.value, index.value);
  shape_ids_.set(seat.value, shape(header).value);
  begin_row(seat.value);
  ++added_count_;
}

void GrowingTrace::contradict(const std::string& what) {
  if (!contradiction_) contradiction_ = what;
}

void GrowingTrace::join(MessageId id) {
  const Seat seat = last_seat();
  const Side side = side_of(kind(seat));
  const OpenMessages::Message& message = messages_[id];
  const auto pid_of = [&](Seat member) { return processes()[process_indexes_[member.value]].pid.value; };
  const uint32_t promised = message.promised[static_cast<size_t>(side)];
  if (promised != 0 && message.count(side) >= promised) {
    contradict(fmt::format("a message gets a {} on process {}, past the {} that {}",
                           side == Side::Sources ? "sender" : "receiver", pid_of(seat), promised,
                           side == Side::Sources ? "its fanin or its receive's peer said" : "its fanout said"));
  }
  messages_.join(id, kind(seat), seat);
  if (from_recorder_ || !message.is_plain() || message.lost_source || message.lost_target) return;
  for (const size_t end : {0, 1}) {
    const int64_t said = attribute_columns()[attribute::peer.value][message.only[end].value];
    if (said == absent || said == pid_of(message.only[1 - end])) continue;
    contradict(fmt::format("an event on process {} gives {} as its peer, and its msg leads to process {}",
                           pid_of(message.only[end]), said, pid_of(message.only[1 - end])));
  }
}

void GrowingTrace::enqueue(const Channel& channel, uint32_t turn) {
  states_[last_row()] = State::Waiting;
  channels_.enqueue(channel, side_of(kind(last_seat())), last_seat(), turn);
}

void GrowingTrace::promise_members(MessageId message, Side side, uint32_t count) {
  uint32_t& promised = messages_[message].promised[static_cast<size_t>(side)];
  promised = std::max(promised, count);
}

void GrowingTrace::commit() {
  seats_by_process_.resize(processes().size());

  const auto paired = [&](Seat send, Seat receive) {
    partners_[send.value] = receive;
    partners_[receive.value] = send;
    states_[send.value] = states_[receive.value] = State::Paired;
  };
  if (channels_.ever_used()) partners_.resize(states_.size());
  channels_.pair_up(turn_limit_, !running_, {paired, [&](Seat seat) { states_[seat.value] = State::PartnerUnknown; }});
  messages_.flush();
}

// The window

void GrowingTrace::remember_peer(Seat stays, Seat goes) {
  attribute_columns()[attribute::peer.value].set(stays.value, processes()[process_indexes_[goes.value]].pid.value);
  states_[stays.value] = State::Separated;
}

void GrowingTrace::trim() {
  commit();
  const size_t free_before = free_seats_.size();
  for (size_t index = 0; window_ && index < seats_by_process_.size(); ++index) {
    for (std::deque<Seat>& seats = seats_by_process_[index]; seats.size() > *window_; seats.pop_front()) {
      const Seat seat = seats.front();
      if (states_[seat.value] == State::Paired) remember_peer(partners_[seat.value], seat);
      states_[seat.value] = State::Free;
      free_seats_.push_back(seat);
      ++processes()[index].first_index;
    }
  }
  if (free_seats_.size() == free_before) return;

  const auto gone = [&](Seat seat) { return states_[seat.value] == State::Free; };
  const auto may_forget = [&](const OpenMessages::Message& message) {
    if (from_recorder_) return bool{message.closed};
    const bool whole = message.is_plain() || (message.is_full(Side::Sources) && message.is_full(Side::Targets));
    forgot_open_message_ = forgot_open_message_ || !whole;
    return true;
  };
  channels_.forget(gone);
  messages_.forget({gone, [&](Seat seat) { return side_of(kind(seat)); },
                    [&](Seat stays, Seat goes) { remember_peer(stays, goes); }, may_forget});
}

// Snapshots

GrowingTrace::Layout GrowingTrace::lay_out(TraceData& data) const {
  const CpuExecutor cpu;
  const size_t events = kept_count();
  Layout layout{cpu.allocate<uint32_t>(events),
                cpu.allocate<uint32_t>(states_.size()),
                std::vector<uint32_t>(processes().size()),
                cpu.zeroed<EventNumber>(events),
                cpu.zeroed<Linkage>(events),
                cpu.zeroed<Doubts>(events)};
  uint32_t placed = 0;
  for (const ProcessIndex index : processes_by_pid()) {
    Process& process = data.processes.emplace_back(processes()[index.value]);
    process.first = {placed};
    process.event_count = seats_by_process_[index.value].size();

    for (const Seat seat : seats_by_process_[index.value]) layout.seats[placed++] = seat.value;
    layout.process_ends[index.value] = placed;
  }
  cpu.for_each(events, [&](size_t event) { layout.numbers[layout.seats[event]] = event; });
  return layout;
}

void GrowingTrace::link_channels(Layout& layout) const {
  if (!channels_.ever_used()) return;
  CpuExecutor().for_each(layout.seats.size(), [&](size_t event) {
    const Seat seat{layout.seats[event]};
    const State state = states_[seat.value];
    if (state == State::Paired) return layout.link(seat, Linkage::Pair, layout.numbers[partners_[seat.value].value]);
    if (state == State::Unqueued || (state == State::Waiting && !running_)) return;
    const bool sends = is_send(kind(seat));
    layout.doubts[event]
        .add(sends ? Doubt::Fanout : Doubt::Fanin)
        .add(Doubt::OtherEnds, sends || state == State::Waiting)
        .add(Doubt::EndLeftWindow, state != State::Waiting)
        .add(Doubt::Peer, from_recorder_ && state != State::Separated);
  });
}

bool GrowingTrace::is_full(const Layout& layout, const OpenMessages::Message& message, Side side) const {
  // Once a message was forgotten with members missing, any other may be its remainder.
  if (message.is_full(side) || (!running_ && !forgot_open_message_)) return true;
  if (!window_ || from_recorder_ || !message.is_plain()) return false;
  // A log may give a receive a second send at any time, so with a window the wait for one has to end.
  const Seat receive = message.only[static_cast<size_t>(Side::Targets)];
  return receive == no_seat || !running_ ||
         layout.process_ends[process_indexes_[receive.value]] - layout.numbers[receive.value] > *window_ / 2;
}

void GrowingTrace::link_message(Layout& layout, const OpenMessages::Message& message,
                                std::span<const Seat> members) const {
  if (members.size() == 2 && side_of(kind(members[0])) != side_of(kind(members[1]))) {
    layout.link(members[0], Linkage::Pair, layout.numbers[members[1].value]);
    layout.link(members[1], Linkage::Pair, layout.numbers[members[0].value]);
  } else if (members.size() > 1) {
    for (const Seat member : members) layout.link(member, Linkage::Group, layout.group_count);
    ++layout.group_count;
  }

  const std::array open{!is_full(layout, message, Side::Sources), !is_full(layout, message, Side::Targets)};
  for (const Seat member : members) {
    const Kind own = kind(member);
    const Side other = opposite(side_of(own));
    const bool other_open = open[static_cast<size_t>(other)];
    const bool other_lost = message.lost(other) || (other_open && forgot_open_message_);
    // A log's word for the peer of a W, or of the receive of one send, is taken.
    const bool one_other_end = own == Kind::Send || (own == Kind::Receive && message.promised[0] == 1);
    const bool peer_given =
        !from_recorder_ && one_other_end && attribute_columns()[attribute::peer.value][member.value] != absent;
    const bool peer_changes = other_open && message.count(other) < 2 && !peer_given;
    const bool peer_lost = message.lost(other) && (!message.is_pair() || states_[member.value] != State::Separated);
    layout.doubts[layout.numbers[member.value]] = Doubts()
                                                      .add(Doubt::Fanin, open[0] || message.lost_source)
                                                      .add(Doubt::Fanout, open[1] || message.lost_target)
                                                      .add(Doubt::OtherEnds, other_open || (is_send(own) && other_lost))
                                                      .add(Doubt::EndLeftWindow, other_lost)
                                                      .add(Doubt::Peer, peer_changes || peer_lost);
  }
}

void GrowingTrace::compare_processes_with_last_snapshot() {
  if (promised_processes_ && processes().size() > *promised_processes_)
    contradict("there are more processes than nprocs said");
  for (size_t index = 0; index < processes().size(); ++index) {
    const Process& process = processes()[index];
    if (index == ranks_shown_.size()) ranks_shown_.push_back(process.rank);
    if (ranks_shown_[index] != process.rank)
      contradict(fmt::format("process {} gives its rank after its first events", process.pid.value));
  }
}

Trace GrowingTrace::snapshot() {
  commit();
  compare_processes_with_last_snapshot();
  TraceData data;
  Layout layout = lay_out(data);
  link_channels(layout);
  const auto link = [&](const OpenMessages::Message& message, std::span<const Seat> members) {
    link_message(layout, message, members);
  };
  messages_.for_each_small(link);
  messages_.for_each_large(link);

  data.links = layout.links;
  data.group_count = layout.group_count;
  for (const GrowingColumn& column : attribute_columns()) data.attributes.push_back({{}, gather(column, layout.seats)});
  const bool more_processes = running_ && (!promised_processes_ || processes().size() < *promised_processes_);
  data.frontier = {layout.doubts, running_, more_processes, more_processes && !from_recorder_};
  classify_plain(shapes(), gather(shape_ids_, layout.seats), layout.linkages, data);
  return assemble(std::move(data));
}

}  // namespace clew
