#include "matcher/diagnose/clock_tape.hpp"

#include <unordered_map>

#include "matcher/diagnose/schedule.hpp"

namespace clew::diagnose {
namespace {

/// Things that are due at own events, for a run that takes each process's events in order.
template <class Item>
class Agenda {
 public:
  Agenda(const Run& run, std::vector<Item> items) : items_(std::move(items)) {
    if (!std::ranges::is_sorted(items_, {}, &Item::event)) std::ranges::sort(items_, {}, &Item::event);
    for (const Process& process : run.own.processes())
      cursors_.push_back(std::ranges::lower_bound(items_, process.first, {}, &Item::event) - items_.begin());
  }

  template <class Take>
  void take_due(ClockId process, EventId event, Take take) {
    for (size_t& next = cursors_[process.value]; next < items_.size() && items_[next].event == event; ++next)
      take(items_[next]);
  }

 private:
  std::vector<Item> items_;
  std::vector<size_t> cursors_;
};

struct Watch {
  EventId event;
  size_t position;
};

/// The last event before a posting, whose clock a member needs for a hold.
struct Release {
  EventId event;
  ranks::Rank member;
};

/// Nothing if the receive is posted before all events of its process.
std::optional<EventId> releasing_event(const Run& run, const Hold& hold) {
  const EventId posting = hold.posting.before;
  if (posting == no_event() || run.outline.predecessor_count(posting) == 0) return std::nullopt;
  return EventId{posting.value - 1};
}

std::vector<Release> releases_for(const Run& run, const Holds& holds) {
  std::vector<std::vector<Release>> by_member(run.team.size());
  const ranks::Rank self = run.team.rank();
  for (const std::vector<Hold>& own : holds) {
    for (const Hold& hold : own) {
      if (const std::optional<EventId> event = releasing_event(run, hold))
        by_member[run.own.owner(*event).value].push_back({*event, self});
    }
  }
  return ranks::deliver(run.team, std::move(by_member));
}

std::vector<Watch> watches_for(const std::vector<EventId>& events) {
  std::vector<Watch> watches;
  watches.reserve(events.size());
  for (const EventId event : events) watches.push_back({event, watches.size()});
  return watches;
}

class TapeWriter : public Onlooker {
 public:
  /// Short, so that few messages are under way at a time.
  static constexpr EventNumber turn = 64;

  TapeWriter(const Run& run, const Holds& holds, const std::vector<EventId>& watched)
      : run_(run),
        own_(run.own),
        self_(run.team.rank()),
        first_process_(own_.processes().empty() ? ProcessIndex{} : run.index_of(own_.processes().front())),
        watches_(run, watches_for(watched)),
        releases_(run, releases_for(run, holds)),
        arrivals_(host_buffer<ClockId>(own_.count())),
        labels_(run.team.size()) {
    tape_.clock_count = own_.processes().size();
  }

  ClockTape tape() && { return std::move(tape_); }

  void pass(ProcessIndex process, const Hold& hold) {
    if (const std::optional<EventId> event = releasing_event(run_, hold))
      absorb(clock_of(process), released_.extract(event->value).mapped());
  }

  void run(ProcessIndex process, EventId event, bool /*is_first*/) {
    const ClockId clock = clock_of(process);
    const EventClass& type = own_.class_of(event);
    const bool receives = type.kind == Kind::Receive;
    if (receives && type.linkage == Linkage::Pair) absorb(clock, arrivals_[own_.offset(event)]);
    if (receives && type.linkage == Linkage::Group) receive_multicast(clock, own_.group(event));
    watches_.take_due(clock, event, [&](const Watch& watch) {
      tape_.steps.push_back({Action::Report, clock, 0, event});
      tape_.reported.push_back(watch.position);
    });
    const EventId next{event.value + 1};
    if (!receives && type.linkage == Linkage::Pair) {
      const EventId receive = own_.partner(event);
      send(clock, next, own_.has(receive) ? self_ : own_.owner(receive), {Label::Message, receive});
    }
    if (!receives && type.linkage == Linkage::Group) send_multicast(clock, next, own_.group(event));
    releases_.take_due(clock, event,
                       [&](const Release& release) { send(clock, next, release.member, {Label::Posting, event}); });
  }

  void send_mail(ranks::Parcels& outgoing) {
    for (size_t member = 0; member < outgoing.size(); ++member)
      outgoing[member].put_list(std::exchange(labels_[member], {}));
    tape_.steps.push_back({Action::Exchange, {}, 0, {}});
  }

  void take_mail(ranks::Rank sender, ranks::Parcel& mail) {
    for (const Label& label : mail.take_list<Label>()) {
      const ClockId spare = take_spare();
      tape_.steps.push_back({Action::Import, spare, sender.value, {}});
      file(label, spare);
    }
  }

 private:
  using Action = ClockTape::Action;

  /// What a clock that is sent is for.
  struct Label {
    enum Purpose : uint8_t { Message, Posting, Multicast };

    Purpose purpose;
    EventId event;  ///< The receive, or the event before a posting.
    GroupId group = {};
  };

  /// A group that has begun. The counts are of own events that have not run.
  struct Meeting {
    std::optional<ClockId> clock;
    EventNumber sources;
    EventNumber targets;
  };
  using Meetings = std::unordered_map<uint32_t, Meeting>;

  ClockId clock_of(ProcessIndex process) const { return {process.value - first_process_.value}; }

  ClockId take_spare() {
    if (unused_.empty()) return {tape_.clock_count++};
    const ClockId spare = unused_.back();
    unused_.pop_back();
    return spare;
  }

  ClockId copy_of(ClockId clock, EventId next) {
    const ClockId spare = take_spare();
    tape_.steps.push_back({Action::Copy, clock, spare.value, next});
    return spare;
  }

  void absorb(ClockId into, ClockId spare) {
    tape_.steps.push_back({Action::Raise, spare, into.value, {}});
    unused_.push_back(spare);
  }

  void send(ClockId clock, EventId next, ranks::Rank member, const Label& label) {
    if (member == self_) return file(label, copy_of(clock, next));
    tape_.steps.push_back({Action::Export, clock, member.value, next});
    labels_[member.value].push_back(label);
  }

  void file(const Label& label, ClockId spare) {
    if (label.purpose == Label::Message) {
      arrivals_[own_.offset(label.event)] = spare;
    } else if (label.purpose == Label::Posting) {
      released_.emplace(label.event.value, spare);
    } else if (own_.member_count(label.group, Side::Targets) == 0) {
      unused_.push_back(spare);
    } else if (std::optional<ClockId>& clock = meeting_of(label.group)->second.clock) {
      absorb(*clock, spare);
    } else {
      clock = spare;
    }
  }

  Meetings::iterator meeting_of(GroupId group) {
    if (const auto known = meetings_.find(group.value); known != meetings_.end()) return known;
    const Meeting meeting{{}, own_.member_count(group, Side::Sources), own_.member_count(group, Side::Targets)};
    return meetings_.emplace(group.value, meeting).first;
  }

  void close_if_over(Meetings::iterator entry) {
    const Meeting& meeting = entry->second;
    if (meeting.sources != 0 || meeting.targets != 0) return;
    if (meeting.clock) unused_.push_back(*meeting.clock);
    meetings_.erase(entry);
  }

  void send_multicast(ClockId clock, EventId next, GroupId group) {
    const auto entry = meeting_of(group);
    Meeting& meeting = entry->second;
    if (meeting.clock) {
      tape_.steps.push_back({Action::Raise, clock, meeting.clock->value, next});
    } else {
      meeting.clock = copy_of(clock, next);
    }
    if (--meeting.sources != 0) return;
    for (ranks::Rank member{0}; member.value < labels_.size(); ++member.value) {
      if (member != self_) send(*meeting.clock, {}, member, {Label::Multicast, {}, group});
    }
    close_if_over(entry);
  }

  void receive_multicast(ClockId clock, GroupId group) {
    const auto entry = meeting_of(group);
    Meeting& meeting = entry->second;
    if (meeting.clock) tape_.steps.push_back({Action::Raise, *meeting.clock, clock.value, {}});
    --meeting.targets;
    close_if_over(entry);
  }

  const Run& run_;
  const OwnEvents& own_;
  ranks::Rank self_;
  ProcessIndex first_process_;
  Agenda<Watch> watches_;
  Agenda<Release> releases_;
  ClockTape tape_;
  std::vector<ClockId> unused_;
  Buffer<ClockId> arrivals_;                                ///< By own receive: the clock of its send.
  std::unordered_multimap<EventNumber, ClockId> released_;  ///< By the event before a posting: one for each hold.
  Meetings meetings_;                                       ///< By group.
  std::vector<std::vector<Label>> labels_;                  ///< By member: of this round's exports.
};

}  // namespace

ClockTape write_clock_tape(const Run& run, const Holds& holds, const std::vector<EventId>& watched) {
  TapeWriter writer(run, holds, watched);
  Schedule schedule(run, holds);
  // A trace may say less of a posting than was so, and then seems stuck. Each circle costs a look at all processes.
  constexpr size_t most_single_lifts = 1024;
  size_t circles = 0;
  for (; !schedule.advance(writer); ++circles) {
    if (circles < most_single_lifts) {
      schedule.lift_one(schedule.circle());
    } else {
      schedule.lift(schedule.circle());
    }
  }
  ClockTape tape = std::move(writer).tape();
  tape.omits_holds = circles > most_single_lifts;
  return tape;
}

}  // namespace clew::diagnose
