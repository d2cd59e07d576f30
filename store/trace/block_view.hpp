#pragma once

#include "store/trace/trace.hpp"
#include "store/trace/validate.hpp"

namespace clew {

/// Reads like a TraceView, but unpacks only the blocks that it is asked about. For a few events of a large trace.
class BlockView {
 public:
  /// Gathers the trace's groups when it is first used.
  struct Groups {
    const Trace& trace;

    bool first_slot(GroupId group, Side side, Slot& slot) const { return trace.groups().first_slot(group, side, slot); }
    bool next_slot(Slot& slot) const { return trace.groups().next_slot(slot); }
    EventId member(Slot slot) const { return trace.groups().member(slot); }
  };

  explicit BlockView(const Trace& trace) : event_count(trace.event_count()), groups{trace}, trace_(trace) {}

  ClassId class_id(EventId event) const { return {static_cast<uint32_t>(trace_.value(column::classes, event))}; }
  const EventClass& class_of(EventId event) const { return trace_.class_of(event); }
  Kind kind(EventId event) const { return class_of(event).kind; }
  EventId partner(EventId paired) const { return {link(paired, event_count)}; }
  GroupId group(EventId member) const { return {static_cast<uint32_t>(link(member, trace_.data().group_count))}; }
  int64_t peer(EventId event) const { return trace_.value(column::peers, event); }

  int64_t recorded(EventId event, AttributeId id) const {
    return id.value < trace_.data().attributes.size() ? trace_.value(column::of(id), event) : absent;
  }

  EventId successor(EventId event) const {
    return event.value + 1 < process_end(event) ? EventId{event.value + 1} : no_event();
  }

  int64_t hyperedge_size(EventId event, Side side) const {
    const EventClass& type = class_of(event);
    return type.linkage == Linkage::Group ? trace_.groups().size(group(event), side) : size_outside_groups(type, side);
  }

  template <class Visit>
  void for_each_other_end(EventId event, Visit visit) const {
    const EventClass& type = class_of(event);
    if (type.linkage == Linkage::Pair) visit(partner(event));
    if (type.linkage == Linkage::Group)
      trace_.groups().for_each_member(group(event), opposite(side_of(type.kind)), visit);
  }

  Doubts doubts(EventId event) const { return trace_.outline().doubts(event); }
  const Process& process_of(EventId event) const { return trace_.outline().process_of(event); }
  EventNumber process_end(EventId event) const { return trace_.outline().process_end(event); }
  Place place(EventId event) const { return trace_.outline().place(event); }
  int64_t rank_of(Pid pid) const { return trace_.outline().rank_of(pid); }

  EventNumber event_count;
  Groups groups;

 private:
  EventNumber link(EventId event, EventNumber limit) const {
    const auto value = static_cast<EventNumber>(trace_.value(column::links, event));
    if (value >= limit) refuse_unsound(trace_.data(), column::links);
    return value;
  }

  const Trace& trace_;
};

}  // namespace clew
