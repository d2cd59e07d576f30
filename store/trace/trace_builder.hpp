#pragma once

#include "store/trace/event_sink.hpp"
#include "store/trace/runs.hpp"

namespace clew {

struct BuildOptions {
  /// Which merges the runs. Without one, the GPU does if there is one and there are several runs.
  std::optional<Processor> processor = {};
  /// How many events are held unpacked. A multiple of `block_rows`.
  uint32_t run_rows = uint32_t{1} << 24;
  /// About how many events one store takes while channels are paired.
  EventNumber pairing_batch = EventNumber{1} << 29;
};

/// Takes all the events of a trace, and pairs them up at the end. Whenever it holds `run_rows` events it sorts them by
/// process and packs them into a run, so its memory is about that of the trace's file.
class TraceBuilder final : public EventSink {
 public:
  explicit TraceBuilder(const BuildOptions& options = {}) : options_(options) {}

  MessageId new_message() override { return {message_count_++}; }
  void add(const EventHeader& header) override;
  void join(MessageId message) override;
  void enqueue(const Channel& channel, uint32_t turn) override;
  using EventSink::enqueue;

  /// Throws InputError for a causal cycle, or for a `W` with several receivers.
  Trace finish() &&;

  /// The first half of `finish`, for whoever wants to call `merge_runs`.
  std::pair<Runs, TraceData> finish_runs() &&;

 private:
  /// The rows of one process in one run.
  struct Segment {
    ProcessIndex process;
    uint32_t rows;
  };

  RunNames names() const;
  TraceData tables() const;
  Buffer<uint32_t> sort_held_rows();
  template <class Use>
  void release_held_columns(Use use);
  void pack_run();
  Runs take_runs(const TraceData& data);

  BuildOptions options_;
  EventNumber event_count_ = 0;
  uint32_t held_rows_ = 0;
  EventNumber message_count_ = 0;
  Numbering<Channel, GroupId, ChannelHash> channel_ids_;
  // A row for each event that is held, in order of arrival.
  GrowingColumn event_processes_, event_shapes_, event_messages_, event_channels_, event_turns_;
  std::vector<std::vector<PackedColumn>> runs_;  ///< By run, then by RunColumnId.
  std::vector<Segment> segments_;                ///< In the order of the runs' rows.
};

}  // namespace clew
