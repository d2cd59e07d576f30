#include "cli/view/overview.hpp"

#include "cli/view/json.hpp"
#include "store/base/cpu_executor.hpp"

namespace clew::cli::view {
namespace {

constexpr uint64_t most_grid_rows = 64;
constexpr uint64_t most_grid_columns = 320;

/// `moment(event)` is from 0 to `last`, or nothing.
template <class Moment>
std::string grid_json(const Trace& trace, const Bitmap& among, uint64_t last, Moment moment) {
  const std::span<const Process> processes = trace.data().processes;
  const uint64_t row_height = std::max<uint64_t>(1, divide_up(processes.size(), most_grid_rows));
  const uint64_t rows = divide_up(processes.size(), row_height);
  const uint64_t column_width = last / most_grid_columns + 1;
  const uint64_t columns = last / column_width + 1;
  std::vector<uint32_t> cells(rows * columns);
  CpuExecutor().run_workers(rows, [&](size_t row) {
    const Process& bottom = processes[std::min((row + 1) * row_height, processes.size()) - 1];
    for (EventId event = processes[row * row_height].first; event.value < bottom.first.value + bottom.event_count;
         ++event.value) {
      if (!among.empty() && !has_bit(among.data(), event.value)) continue;
      const std::optional<uint64_t> at = moment(event);
      if (at && *at <= last) ++cells[row * columns + *at / column_width];
    }
  });
  JsonFields fields;
  fields.add("rowHeight", row_height).add("columnWidth", column_width).add("columns", columns).add("last", last);
  return fields.add("cells", json_list(cells)).json();
}

}  // namespace

std::string overview_json(const Trace& trace, const LogicalTime& time, const ValueRange& times, const Bitmap& among) {
  JsonFields fields;
  fields.add("logical", grid_json(trace, among, std::max<EventNumber>(time.end(), 1) - 1,
                                  [&](EventId event) { return std::optional<uint64_t>(time[event]); }));
  if (times.events == 0) return fields.json();
  const TraceView& events = trace.view({column::of(attribute::time)});
  const auto since_zero = [&](int64_t value) {
    return static_cast<uint64_t>(value) - static_cast<uint64_t>(times.least);
  };
  const auto real = [&](EventId event) {
    const int64_t value = events.recorded(event, attribute::time);
    return value == absent ? std::nullopt : std::optional(since_zero(value));
  };
  return fields.add("real", grid_json(trace, among, since_zero(times.greatest), real)).json();
}

}  // namespace clew::cli::view
