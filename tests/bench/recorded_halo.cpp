#include "tests/bench/recorded_halo.hpp"

#include <functional>

#include "store/base/cpu_executor.hpp"
#include "store/trace/notes.hpp"

namespace clew::bench {

Trace as_recorded(const Trace& halo) {
  constexpr uint32_t step_events = 8;
  constexpr int64_t step_ns = 10'000;
  constexpr int64_t bytes = 4096;
  TraceData data = halo.data();
  const TextId send{static_cast<uint32_t>(data.texts.size())};
  data.texts.insert(data.texts.end(), {"send", "irecv"});
  for (EventClass& type : data.classes) type.op = {send.value + (type.kind == Kind::Receive ? 1 : 0)};
  Notes notes;
  notes.value_names["datatype"][0] = "MPI_DOUBLE";
  data.notes = std::make_shared<Notes>(std::move(notes));

  const TraceView& view = halo.view({column::links});
  using Value = std::function<int64_t(EventId, bool receives)>;
  const auto fill = [&](const std::string& name, uint32_t width, const Value& value) {
    const Column values = Column::allocate(view.event_count, width);
    CpuExecutor().for_each(view.event_count, [&](uint32_t event) {
      values.view().set(event, value({event}, view.kind({event}) == Kind::Receive));
    });
    const auto known = std::ranges::find(data.attributes, name, &AttributeColumn::name);
    (known == data.attributes.end() ? data.attributes.emplace_back(name) : *known).values = values;
  };
  const auto direction = [&](EventId event) -> int64_t { return view.class_of(event).name.value; };
  fill("tag", 1, [&](EventId event, bool) { return direction(event); });
  fill("comm", 1, [](EventId, bool) { return 0; });
  fill("datatype", 1, [](EventId, bool) { return 0; });
  fill("bytes", 2, [](EventId, bool) { return bytes; });
  fill("buf", 8, [&](EventId event, bool receives) { return (2 * direction(event) + (receives ? 1 : 0)) * bytes; });
  fill("any_source", 1, [](EventId, bool receives) { return receives ? 1 : absent; });
  fill("posted_events", 1, [](EventId event, bool receives) { return receives ? event.value % step_events : absent; });
  fill("duration", 2, [](EventId, bool receives) { return receives ? step_ns / 2 : 10; });
  fill("time", 8, [&](EventId event, bool receives) {
    const int64_t index = view.predecessor_count(event);
    return index / step_events * step_ns +
           (receives ? step_ns - 1 : view.process_index(event).value * 5 + index % step_events);
  });
  return Trace(std::move(data));
}

}  // namespace clew::bench
