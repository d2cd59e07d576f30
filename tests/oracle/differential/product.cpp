#include "tests/oracle/differential/product.hpp"

#include "store/trace/trace_builder.hpp"

namespace clew::oracle {
namespace {

Place place_of(const Trace& trace, EventId event) {
  const clew::Place place = trace.outline().place(event);
  return {place.pid.value, static_cast<int64_t>(place.index)};
}

}  // namespace

Trace build_trace(const Log& log) {
  TraceBuilder builder;
  std::map<std::string, MessageId> messages;
  for (const ProcessLog& process : log) {
    builder.declare_process({process.pid}, process.rank);
    for (const Record& record : process.records) {
      const auto text = [&](const std::string& name) {
        return builder.text(record.texts.contains(name) ? record.texts.at(name) : "");
      };
      const auto kind = static_cast<Kind>(std::string_view("WRMU").find(record.kind));
      builder.add({{process.pid}, kind, text("name"), text("op"), text("site")});
      for (const auto& [name, value] : record.numbers) builder.set(builder.attribute(name), value);
      if (record.message.empty()) continue;
      if (!messages.contains(record.message)) messages[record.message] = builder.new_message();
      builder.join(messages[record.message]);
    }
  }
  return std::move(builder).finish();
}

TraceData packed_data(const Trace& trace) {
  TraceData data = trace.data();
  data.packed = pack_trace(Processor::Cpu, data);
  data.class_ids = {};
  data.links = {};
  for (AttributeColumn& attribute : data.attributes) attribute.values = {};
  return data;
}

std::vector<EngineOptions> cpu_engines() {
  return {{.choice = EngineChoice::Cpu, .threads = 1, .sweep = true},
          {.choice = EngineChoice::Cpu, .threads = 1, .sweep = false},
          {.choice = EngineChoice::Cpu, .threads = 3, .sweep = true},
          {.choice = EngineChoice::Cpu, .threads = 3, .sweep = false},
          {.choice = EngineChoice::Cpu, .threads = 1, .sweep = true, .lockstep = false}};
}

std::vector<EngineOptions> cuda_engines() {
  return {{.choice = EngineChoice::Cuda, .sweep = true},
          {.choice = EngineChoice::Cuda, .sweep = false},
          {.choice = EngineChoice::Cuda, .gpus = {.devices = {{0}, {0}, {0}}}}};
}

std::string engine_text(const EngineOptions& options) {
  const std::string processor =
      options.choice == EngineChoice::Cuda
          ? "cuda, " + std::to_string(std::max<size_t>(options.gpus.devices.size(), 1)) + " place(s)"
          : "cpu, " + std::to_string(options.threads) + " thread(s)";
  return processor + (options.sweep ? ", sweep" : ", no sweep") + (options.lockstep ? "" : ", no lockstep");
}

std::vector<Place> places_of(const Trace& trace, std::span<const EventId> events) {
  std::vector<Place> places;
  places.reserve(events.size());
  for (const EventId event : events) places.push_back(place_of(trace, event));
  return places;
}

std::vector<Match> list_matches(Engine& engine, const Trace& trace, const Program& chain, uint64_t limit) {
  std::vector<Match> matches;
  engine.list(chain, limit, [&](const MatchBatch& batch) {
    for (const MatchBatch::Entry& entry : batch.matches) {
      matches.push_back({place_of(trace, entry.start), places_of(trace, batch.events(entry))});
    }
  });
  return matches;
}

}  // namespace clew::oracle
