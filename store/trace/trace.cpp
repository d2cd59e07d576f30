#include "store/trace/trace.hpp"

#include <fmt/format.h>

#include <mutex>
#include <set>
#include <unordered_map>

#include "store/base/cpu_executor.hpp"
#include "store/trace/blocks.hpp"
#include "store/trace/notes.hpp"
#include "store/trace/resident.hpp"
#include "store/trace/validate.hpp"

namespace clew {

/// The host's Resident behind a lock, which is not taken for a column that is there.
class Trace::Columns {
 public:
  explicit Columns(const TraceData& data) : data_(data), resident_(CpuExecutor(), data), states_(data.column_count()) {}

  const TraceView& view() const { return resident_.view(); }
  std::chrono::nanoseconds time() const { return std::chrono::nanoseconds(nanoseconds_); }

  void bring(ColumnId id) {
    if (is_ready(id)) return;
    timed([&] {
      resident_.bring(id);
      states_[id.value].blocks.clear();
    });
    states_[id.value].ready = true;
  }

  void bring_all() {
    if (all_ready_) return;
    for (ColumnId id{0}; id.value < states_.size(); ++id.value) bring(id);
    all_ready_ = true;
  }

  Column fetch(ColumnId id) {
    Column column;
    timed([&] { column = resident_.fetch(id); });
    return column;
  }

  int64_t value(ColumnId id, EventId event) {
    if (!is_ready(id) && !data_.packed.empty()) {
      if (data_.packed[id.value].width == 0) return absent;
      const std::scoped_lock lock(mutex_);
      if (!resident_.has(id) && states_[id.value].blocks.size() < data_.packed[id.value].block_count() / 4) {
        return block(id, event.value / block_rows)[event.value % block_rows];
      }
    }
    bring(id);
    return resident_.column(id).view()[event.value];
  }

  Column rows(ColumnId id, EventId first, EventNumber count) {
    if (!data_.packed.empty()) {
      const Column stored = unpack_rows(data_, id, first, count);
      return id == column::links ? with_width(CpuExecutor(), stored, sizeof(EventNumber)) : stored;
    }
    bring(id);
    const Column& whole = resident_.column(id);
    const Column part = Column::allocate(count, whole.width);
    std::copy_n(whole.bytes.data() + size_t{first.value} * whole.width, part.bytes.size(), part.bytes.data());
    return part;
  }

  const HypergraphView& groups() {
    if (is_ready(column::links)) return view().groups;
    std::call_once(groups_gathered_, [&] {
      timed([&] { group_store_ = gather_groups(data_); });
      groups_ = group_store_.view();
    });
    return groups_;
  }

 private:
  struct State {
    std::atomic<bool> ready = false;
    std::unordered_map<uint32_t, Column> blocks;  ///< Those unpacked so far, until the column is ready.
  };

  bool is_ready(ColumnId id) const { return states_[id.value].ready; }

  template <class Work>
  void timed(Work work) {
    const std::scoped_lock lock(mutex_);
    const auto began = std::chrono::steady_clock::now();
    work();
    nanoseconds_ += std::chrono::nanoseconds(std::chrono::steady_clock::now() - began).count();
  }

  ColumnView block(ColumnId id, uint32_t number) {
    std::unordered_map<uint32_t, Column>& known = states_[id.value].blocks;
    if (const auto found = known.find(number); found != known.end()) return found->second.view();
    const ColumnView classes = id == column::classes ? ColumnView{} : block(column::classes, number);
    return known.emplace(number, unpack_block_of(data_, id, number, classes)).first->second.view();
  }

  const TraceData& data_;
  Resident<CpuExecutor> resident_;
  std::vector<State> states_;
  std::atomic<bool> all_ready_ = false;
  std::atomic<int64_t> nanoseconds_ = 0;
  std::mutex mutex_;
  std::once_flag groups_gathered_;
  Hypergraph group_store_;
  HypergraphView groups_;
};

Trace::Trace(TraceData data) {
  validate_tables(data);
  for (size_t id = 0; id < data.attributes.size() && !data.packed.empty(); ++id) {
    data.attributes[id].values.width = data.packed[column::first_attribute.value + id].width;
  }
  data_ = std::make_unique<TraceData>(std::move(data));
  columns_ = std::make_unique<Columns>(*data_);
  view_ = &columns_->view();
  std::set<int64_t> ranks;
  for (const Process& process : data_->processes) {
    if (process.rank >= 0) ranks.insert(process.rank);
  }
  rank_count_ = ranks.size();
  if (!data_->packed.empty()) return;
  validate_plain_events(*data_, outline());
  validate_groups(view({column::links}));
}

Trace::Trace(Trace&&) noexcept = default;
Trace& Trace::operator=(Trace&&) noexcept = default;
Trace::~Trace() = default;

const TraceView& Trace::view() const {
  columns_->bring_all();
  return *view_;
}

const TraceView& Trace::view(const std::vector<ColumnId>& columns) const {
  for (const ColumnId id : columns) columns_->bring(id);
  return *view_;
}

int64_t Trace::value(ColumnId column, EventId event) const { return columns_->value(column, event); }
Column Trace::rows(ColumnId column, EventId first, EventNumber count) const {
  return columns_->rows(column, first, count);
}
const HypergraphView& Trace::groups() const { return columns_->groups(); }
Column Trace::unpack(ColumnId column) const { return columns_->fetch(column); }
std::chrono::nanoseconds Trace::unpacking_time() const { return columns_->time(); }

const Notes& Trace::notes() const {
  static const Notes none;
  return data_->notes ? *data_->notes : none;
}

std::optional<EventId> Trace::find(Place place) const {
  const auto process = std::ranges::lower_bound(data_->processes, place.pid, {}, &Process::pid);
  if (process == data_->processes.end() || process->pid != place.pid ||
      place.index - process->first_index >= process->event_count) {
    return std::nullopt;
  }
  return EventId{static_cast<EventNumber>(process->first.value + (place.index - process->first_index))};
}

std::optional<AttributeId> Trace::find_attribute(std::string_view name) const {
  for (uint32_t id = 0; id < data_->attributes.size(); ++id) {
    if (data_->attributes[id].name == name) return AttributeId{id};
  }
  return std::nullopt;
}

std::string place_text(const TraceView& trace, EventId event) {
  const Place place = trace.place(event);
  return fmt::format("[{}, {}]", place.pid.value, place.index);
}

}  // namespace clew
