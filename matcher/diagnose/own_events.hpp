// The events that one member of a team diagnoses: those of a run of whole processes. Alone, it has all.
#pragma once

#include <memory>
#include <span>

#include "matcher/ranks/share.hpp"

namespace clew::diagnose {

inline EventNumber end_of(const Process& process) { return process.first.value + process.event_count; }

/// A column for the events from `first` on.
struct Values {
  ColumnView column;
  EventId first{};

  int64_t operator[](EventId event) const { return column[event.value - first.value]; }
  bool exist() const { return column.width != 0; }
};

/// Events go by their numbers in the trace. Only `has` and `owner` may be given one that another member has.
class OwnEvents {
 public:
  /// All members make theirs together.
  OwnEvents(const Trace& trace, ranks::Team& team);

  std::span<const Process> processes() const { return processes_; }
  EventId first() const { return first_; }
  EventNumber count() const { return view_.event_count; }
  bool has(EventId event) const { return offset(event) < count(); }
  /// Where it stands among the own events.
  EventNumber offset(EventId event) const { return event.value - first_.value; }
  ranks::Rank owner(EventId event) const { return share_ ? share_->division().owner(event) : ranks::leader; }

  /// Unpacks the column. Not for several threads.
  Values values(AttributeId attribute) const;

  ClassId class_id(EventId event) const { return view_.class_id({offset(event)}); }
  const EventClass& class_of(EventId event) const { return view_.class_of({offset(event)}); }
  Kind kind(EventId event) const { return class_of(event).kind; }
  GroupId group(EventId member) const { return view_.group({offset(member)}); }
  EventId partner(EventId paired) const {
    const EventNumber number = view_.partner({offset(paired)}).value + first_.value;
    return {number < all_ ? number : number - all_};
  }

  /// Of the own events among a group's sources or targets.
  EventNumber member_count(GroupId group, Side side) const { return view_.groups.size(group, side); }
  /// Visits those, ascending.
  template <class Visit>
  void for_each_member(GroupId group, Side side, Visit visit) const {
    view_.groups.for_each_member(group, side, [&](EventId near) { visit(EventId{near.value + first_.value}); });
  }

 private:
  const Trace& trace_;
  std::unique_ptr<ranks::Share> share_;  ///< Null if alone: the trace's own columns then serve.
  TraceView view_;                       ///< In the near numbers of a Division.
  std::span<const Process> processes_;
  EventId first_{};
  EventNumber all_;
};

}  // namespace clew::diagnose
