#include "store/formats/writers.hpp"

#include <fmt/format.h>

#include "store/base/cpu_executor.hpp"
#include "store/formats/json_text.hpp"
#include "store/formats/table/csv_cells.hpp"
#include "store/formats/table/row_format.hpp"
#include "store/trace/notes.hpp"

namespace clew {
namespace {

/// The object with all that the events alone would not bring back. Empty if there is nothing.
std::string trace_wide(const Trace& trace, const RowFormat& format) {
  const TraceData& data = trace.data();
  std::vector<std::string> processes;
  std::vector<std::string> attributes;
  std::vector<std::string> omissions;
  for (const Process& process : data.processes) {
    if (process.event_count == 0) processes.push_back(fmt::format(R"("{}":{})", process.pid.value, process.rank));
  }
  for (uint32_t id = standard_attributes.size(); id < data.attributes.size(); ++id) {
    const std::string& name = data.attributes[id].name;
    const std::string& field = format.field_for({id});
    if (field != name || trace.view().attributes[id].width == 0) {
      attributes.push_back(json_text(field) + ':' + json_text(name));
    }
  }
  omissions.reserve(data.omissions.size());
  for (const auto& [reason, count] : data.omissions)
    omissions.push_back(fmt::format("{}:{}", json_text(reason), count));

  const auto object = [](const std::vector<std::string>& entries) {
    return fmt::format("{{{}}}", fmt::join(entries, ","));
  };
  std::vector<std::string> parts;
  if (!data.complete) parts.emplace_back(R"("complete":false)");
  if (!processes.empty()) parts.push_back(R"("processes":)" + object(processes));
  if (!attributes.empty()) parts.push_back(R"("attributes":)" + object(attributes));
  if (!omissions.empty()) parts.push_back(R"("omissions":)" + object(omissions));
  if (trace.notes() != Notes{}) parts.push_back(R"("notes":)" + notes_json(trace.notes()));
  return parts.empty() ? "" : object(parts);
}

std::string first_row(const RowFormat& format) {
  std::string row(format.longest_row(), '\0');
  row.resize(format.format({0}, row.data()) - row.data());
  return row;
}

/// All rows but the first. It formats a block of them on each thread, and writes the blocks in order. With
/// `last_cell_empty` each gets one more cell.
void write_later_rows(const RowFormat& format, size_t end, bool last_cell_empty, OutputStream& file) {
  const CpuExecutor cpu;
  const size_t longest = format.longest_row() + 1;
  const size_t block_rows = std::min(divide_up(size_t{4} << 20, longest), end);
  const size_t block_bytes = block_rows * longest;
  const Buffer<char> space = host_buffer<char>(cpu.worker_count() * block_bytes);
  std::vector<std::string_view> blocks(cpu.worker_count());
  for (size_t begin = 1; begin < end; begin += blocks.size() * block_rows) {
    const size_t count = std::min(blocks.size(), divide_up(end - begin, block_rows));
    cpu.run_workers(count, [&](size_t block) {
      char* const start = &space[block * block_bytes];
      char* out = start;
      const size_t first = begin + block * block_rows;
      for (size_t event = first; event < std::min(end, first + block_rows); ++event) {
        out = format.format({static_cast<EventNumber>(event)}, out);
        if (last_cell_empty) out = std::copy_n(",\n", 2, out - 1);
      }
      blocks[block] = {start, out};
    });
    for (size_t block = 0; block < count; ++block) file.write(blocks[block]);
  }
}

/// A row for each event of each match.
class MatchTable final : public MatchWriter {
 public:
  MatchTable(const Trace& trace, Syntax syntax, const std::string& chain, OutputStream& out)
      : format_(trace, syntax, chain),
        out_(out),
        row_(format_.longest_row(), '\0'),
        names_all_fields_(syntax == Syntax::Jsonl) {
    if (syntax == Syntax::Csv) out.write(format_.header() + '\n');
  }

  void add(EventId start, std::span<const EventId> events) override {
    for (const EventId event : events) {
      const std::string_view row{row_.data(), format_.format_in_match(event, count_, event == start, row_.data())};
      if (std::exchange(names_all_fields_, false)) {
        out_.write(std::string(row).insert(row.rfind('}'), format_.fields_lacked(event)));
      } else {
        out_.write(row);
      }
    }
    ++count_;
  }

 private:
  RowFormat format_;
  OutputStream& out_;
  std::string row_;
  bool names_all_fields_;  ///< The next row does.
  uint64_t count_ = 0;
};

}  // namespace

void write_jsonl(const Trace& trace, OutputStream& out) {
  const RowFormat format(trace, Syntax::Jsonl);
  const std::string extra = trace_wide(trace, format);
  const std::string field = json_text(trace_wide_field) + ':' + extra;
  if (trace.event_count() == 0) return out.write(extra.empty() ? "" : '{' + field + "}\n");
  std::string row = first_row(format);
  row.insert(row.rfind('}'), format.fields_lacked({0}) + (extra.empty() ? "" : ',' + field));
  out.write(row);
  write_later_rows(format, trace.event_count(), false, out);
}

void write_csv(const Trace& trace, OutputStream& out) {
  const RowFormat format(trace, Syntax::Csv);
  const std::string extra = trace_wide(trace, format);
  out.write(format.header() + (extra.empty() ? "" : ',' + std::string(trace_wide_field)) + '\n');
  if (trace.event_count() == 0) {
    if (!extra.empty())
      out.write(std::string(std::ranges::count(format.header(), ',') + 1, ',') + csv_text(extra) + '\n');
    return;
  }
  std::string row = first_row(format);
  if (!extra.empty()) row.insert(row.size() - 1, ',' + csv_text(extra));
  out.write(row);
  write_later_rows(format, trace.event_count(), !extra.empty(), out);
}

std::unique_ptr<MatchWriter> jsonl_matches(const Trace& trace, const std::string& chain, OutputStream& out) {
  return std::make_unique<MatchTable>(trace, Syntax::Jsonl, chain, out);
}

std::unique_ptr<MatchWriter> csv_matches(const Trace& trace, const std::string& chain, OutputStream& out) {
  return std::make_unique<MatchTable>(trace, Syntax::Csv, chain, out);
}

}  // namespace clew
