// The events of a trace that is being built, before their messages are paired.
#pragma once

#include "store/base/processor.hpp"
#include "store/packed/packing.hpp"
#include "store/trace/trace_data.hpp"

namespace clew {

/// The columns of a run. The shapes are the others' contexts.
using RunColumnId = Id<struct RunColumnTag>;

namespace run_column {
inline constexpr RunColumnId shapes{0}, messages{1}, channels{2}, turns{3}, first_attribute{4};
}

/// What a run's values are numbers of.
struct RunNames {
  std::vector<EventClass> shapes;
  EventNumber message_count = 0;
  uint32_t channel_count = 0;
  EventNumber pairing_batch = 1;  ///< See BuildOptions.
};

/// Stretches of the events as they came, each sorted by process and packed. All but the last have the same number of
/// rows, in whole blocks.
struct Runs {
  RunNames names;
  std::vector<std::vector<PackedColumn>> columns;  ///< By RunColumnId, then by run.
  std::vector<Move> moves;                         ///< From the runs' rows to event numbers.
};

/// Unpacks the runs, merges them, pairs their messages and packs the result. `data` has its processes and its
/// attributes' names, and gains its classes and its packed columns. Both processors give the same bits. The CPU frees
/// each column of the runs once it has read it, and the GPU leaves them for the CPU, should its memory be too small.
void merge_runs(Processor processor, Runs& runs, TraceData& data);

/// The same for one run that is not packed: `data` gains plain columns.
void link_plain_run(const RunNames& names, std::vector<Column> columns, TraceData& data);

/// Gives `data` its classes and class ids.
void classify_plain(const std::vector<EventClass>& shapes, const Column& shape_ids, const Buffer<Linkage>& linkages,
                    TraceData& data);

/// The columns of a plain trace, packed, as `TraceData::packed` has them.
std::vector<PackedColumn> pack_trace(Processor processor, const TraceData& data);

}  // namespace clew
