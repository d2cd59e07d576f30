#include "store/trace/trace_builder.hpp"

#include <utility>

#include "store/base/cpu_executor.hpp"
#include "store/base/gpu_probe.hpp"

namespace clew {

void TraceBuilder::add(const EventHeader& header) {
  if (event_count_ == max_events) refuse_events(uint64_t{max_events} + 1);
  if (held_rows_ == options_.run_rows) pack_run();
  const ProcessIndex index = process(header.pid);
  if (++processes()[index.value].event_count > max_narrow_events) refuse_long_process(header.pid);
  ++event_count_;
  event_processes_.set(held_rows_, index.value);
  event_shapes_.set(held_rows_, shape(header).value);
  begin_row(held_rows_++);
}

void TraceBuilder::join(MessageId message) { event_messages_.set(last_row(), message.value); }

void TraceBuilder::enqueue(const Channel& channel, uint32_t turn) {
  const GroupId id = channel_ids_.number(channel);
  if (id.value == max_groups) refuse_slots(2 * (uint64_t{max_groups} + 1));
  event_channels_.set(last_row(), id.value);
  event_turns_.set(last_row(), int64_t{turn} - 1);  // So that turn 0 is absent, and takes no room.
}

RunNames TraceBuilder::names() const { return {shapes(), message_count_, channel_ids_.size(), options_.pairing_batch}; }

TraceData TraceBuilder::tables() const {
  TraceData data;
  EventId next{0};
  for (const ProcessIndex index : processes_by_pid()) {
    Process& process = data.processes.emplace_back(processes()[index.value]);
    process.first = next;
    next.value += process.event_count;
  }
  data.attributes.resize(attribute_columns().size());
  return data;
}

/// Notes the segments, and returns for each row of the run the row at which it is held.
Buffer<uint32_t> TraceBuilder::sort_held_rows() {
  const GrowingColumn process_of = std::exchange(event_processes_, {});
  std::vector<uint32_t> next(processes().size());
  for (uint32_t row = 0; row < held_rows_; ++row) ++next[process_of[row]];
  uint32_t placed = 0;
  for (const ProcessIndex index : processes_by_pid()) {
    const uint32_t rows = std::exchange(next[index.value], placed);
    if (rows != 0) segments_.push_back({index, rows});
    placed += rows;
  }
  const Buffer<uint32_t> held = host_buffer<uint32_t>(held_rows_);
  for (uint32_t row = 0; row < held_rows_; ++row) held[next[process_of[row]]++] = row;
  return held;
}

/// Calls `use` with each column, sorted by process, in the order of RunColumnId.
template <class Use>
void TraceBuilder::release_held_columns(Use use) {
  const Buffer<uint32_t> held = sort_held_rows();
  const auto release = [&](GrowingColumn& column) { use(gather(std::exchange(column, {}), held)); };
  for (GrowingColumn* column : {&event_shapes_, &event_messages_, &event_channels_, &event_turns_}) release(*column);
  for (GrowingColumn& attribute : attribute_columns()) release(attribute);
  held_rows_ = 0;
}

void TraceBuilder::pack_run() {
  std::vector<PackedColumn>& run = runs_.emplace_back();
  Column shape_ids;
  release_held_columns([&](const Column& values) {
    run.push_back(pack_column(CpuExecutor(), values.view(), held_rows_, shape_ids.view()));
    if (run.size() == 1) shape_ids = values;
  });
}

Runs TraceBuilder::take_runs(const TraceData& data) {
  pack_run();
  Runs runs{names(), std::vector<std::vector<PackedColumn>>(runs_.back().size()), {}};
  for (const std::vector<PackedColumn>& run : std::exchange(runs_, {})) {
    for (size_t id = 0; id < runs.columns.size(); ++id) {
      // An attribute may first have been named after this run.
      runs.columns[id].push_back(id < run.size() ? run[id] : PackedColumn{run.front().rows});
    }
  }
  std::vector<EventNumber> next_event(processes().size());
  const std::vector<ProcessIndex> order = processes_by_pid();
  for (size_t i = 0; i < order.size(); ++i) next_event[order[i].value] = data.processes[i].first.value;
  EventNumber row = 0;
  for (const auto [process, rows] : segments_) {
    runs.moves.push_back({row, next_event[process.value]});
    row += rows;
    next_event[process.value] += rows;
  }
  return runs;
}

std::pair<Runs, TraceData> TraceBuilder::finish_runs() && {
  TraceData data = tables();
  describe(data);
  Runs runs = take_runs(data);
  return {std::move(runs), std::move(data)};
}

Trace TraceBuilder::finish() && {
  TraceData data = tables();
  if (runs_.empty() && options_.processor != Processor::Cuda) {
    std::vector<Column> columns;
    release_held_columns([&](const Column& values) { columns.push_back(values); });
    link_plain_run(names(), std::move(columns), data);
    return assemble(std::move(data));
  }
  Runs runs = take_runs(data);
  const Processor processor = options_.processor ? *options_.processor
                              : why_no_gpu()     ? Processor::Cpu
                                                 : Processor::Cuda;
  try {
    merge_runs(processor, runs, data);
  } catch (const LimitError&) {
    if (options_.processor || processor == Processor::Cpu) throw;
    merge_runs(Processor::Cpu, runs, data);
  }
  runs = {};
  return assemble(std::move(data));
}

}  // namespace clew
