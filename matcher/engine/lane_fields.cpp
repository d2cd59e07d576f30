#include "matcher/engine/lane_fields.hpp"

namespace clew::engine {
namespace {

class LaneReader {
 public:
  LaneReader(const TraceView& trace, const Lanes& lanes, const PerLane<EventNumber>& events, PerLane<int64_t>& values)
      : trace_(trace), lanes_(lanes), event_(events.data()), value_(values.data()) {}

  void from_column(ColumnView column) const {
    if (column.width == 0) return from_each([](EventNumber) { return absent; });
    with_values(column,
                [&](const auto* values) { from_each([values](EventNumber event) { return int64_t{values[event]}; }); });
  }

  /// `read(process, event)`. Neighbouring lanes are mostly on one process.
  template <class Read>
  void from_process(Read read) const {
    const Process* process = &trace_.process_of({event_[0]});
    const bool all_there = vectorised([event = event_, size = lanes_.size, own = *process] {
      EventNumber furthest = 0;
      for (size_t i = 0; i < size; ++i) furthest = std::max(furthest, event[i] - own.first.value);
      return furthest < own.event_count;
    });
    if (all_there) return from_each([read, own = *process](EventNumber event) { return read(own, event); });
    for (size_t i = 0; i < lanes_.size; ++i) {
      if (event_[i] - process->first.value >= process->event_count) process = &trace_.process_of({event_[i]});
      value_[i] = read(*process, event_[i]);
    }
  }

  template <class Read>
  void from_each(Read read) const {
    lanes_.for_each([read, event = event_, value = value_](size_t i) { value[i] = read(event[i]); });
  }

 private:
  const TraceView& trace_;
  const Lanes& lanes_;
  const EventNumber* event_;
  int64_t* value_;
};

}  // namespace

void read_lanes(const TraceView& trace, const VocabularyView& words, Field field, const Lanes& lanes,
                const PerLane<EventNumber>& events, PerLane<int64_t>& values) {
  const LaneReader reader(trace, lanes, events, values);
  switch (field.source) {
    case FieldSource::Recorded: return reader.from_column(trace.attributes[field.id]);
    case FieldSource::Peer: return reader.from_column(trace.peers);
    case FieldSource::OwnPid: return reader.from_process([](const Process& own, EventNumber) { return own.pid.value; });
    case FieldSource::Rank: return reader.from_process([](const Process& own, EventNumber) { return own.rank; });
    case FieldSource::OwnIndex:
      return reader.from_process([](const Process& own, EventNumber event) {
        return static_cast<int64_t>(own.first_index + (event - own.first.value));
      });
    case FieldSource::InClassSet:
      return reader.from_each([=](EventNumber event) { return words.contains({field.id}, trace.class_id({event})); });
    default: return reader.from_each([=](EventNumber event) { return read_field(trace, words, field, {event}); });
  }
}

void find_process_ends(const TraceView& trace, const Lanes& lanes, PerLane<int64_t>& ends) {
  LaneReader(trace, lanes, lanes.event, ends).from_process([](const Process& own, EventNumber) {
    return own.first.value + own.event_count;
  });
}

}  // namespace clew::engine
