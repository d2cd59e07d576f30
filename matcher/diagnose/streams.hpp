// The events of one rank's GPU streams. They may be another member's, so whoever checks their host unpacks them itself,
// and keeps them only meanwhile.
#pragma once

#include "matcher/diagnose/run.hpp"

namespace clew::diagnose {

class Streams {
 public:
  enum Field : uint8_t { Classes, Links, Buffer, Buffer2, Buffer3, Buffer4, Source, Bytes, FieldCount };

  Streams() = default;
  /// `processes` is ascending.
  Streams(const Run& run, const std::vector<const Process*>& processes);

  int64_t value(Field field, EventId event) const;
  ClassId class_id(EventId event) const { return {static_cast<uint32_t>(value(Classes, event))}; }
  const EventClass& class_of(EventId event) const { return classes_[class_id(event).value]; }

  /// Appends the other ends of an event of that class and link. Of a group, it knows only those on these streams.
  void add_other_ends(const EventClass& type, int64_t link, std::vector<EventId>& ends) const;

 private:
  /// Streams whose events follow each other in the trace.
  struct Piece {
    EventId first;
    EventNumber count;
    std::array<Column, FieldCount> columns = {};
  };

  struct Member {
    RowKey row;
    EventId event;
  };

  const EventClass* classes_ = nullptr;
  std::vector<Piece> pieces_;
  std::vector<Member> members_;  ///< Sorted.
};

}  // namespace clew::diagnose
