#include "matcher/engine/key_scan.hpp"

#include "matcher/engine/lane_fields.hpp"

namespace clew::engine {
namespace {

/// For each key, its earliest event so far. Entries of later processes count as empty, so nothing is ever cleared.
class KeyTable {
 public:
  struct Entry {
    uint64_t digest = 0;
    EventId event = no_event();
  };

  void begin_process(EventNumber end) {
    end_ = end;
    used_ = 0;
  }

  bool is_used(const Entry& entry) const { return entry.event.value < end_; }

  /// The entry whose event has the key, or the empty one where it belongs.
  template <class HasKey>
  Entry& find(uint64_t digest, HasKey has_key) {
    for (size_t slot = digest >> shift_;; slot = (slot + 1) & (entries_.size() - 1)) {
      Entry& entry = entries_[slot];
      if (!is_used(entry) || (entry.digest == digest && has_key(entry.event))) return entry;
    }
  }

  void add(Entry& empty, Entry entry) {
    empty = entry;
    if (++used_ > entries_.size() / 4) grow();
  }

 private:
  static constexpr unsigned first_bits = 10;

  __attribute__((noinline)) void grow() {
    const std::vector<Entry> old = std::exchange(entries_, std::vector<Entry>(2 * entries_.size()));
    --shift_;
    for (const Entry& entry : old) {
      if (is_used(entry)) find(entry.digest, [](EventId) { return false; }) = entry;
    }
  }

  std::vector<Entry> entries_{size_t{1} << first_bits};
  unsigned shift_ = 64 - first_bits;
  EventNumber end_ = 0;
  size_t used_ = 0;
};

class KeyScan {
 public:
  KeyScan(const Site<CpuExecutor>& site, const Bitmap& cursors, const Bitmap& visible, const std::vector<Field>& key,
          EventId* next)
      : trace_(site.trace()), words_(site.words()), cursors_(cursors), visible_(visible), key_(key), next_(next) {}

  /// The events from `begin` to `end` are whole processes.
  void run(EventNumber begin, EventNumber end) {
    constexpr uint32_t words_a_batch = lane_count / 64;
    process_begin_ = end;
    while (end > begin) {
      const EventNumber first_word = (end - 1) / lane_count * words_a_batch;
      const EventNumber first = std::max(begin, 64 * first_word);
      std::fill(next_ + first, next_ + end, no_event());
      LaneMoves::quickest().fill(lanes_, cursors_.span().subspan(first_word, divide_up(end, 64) - first_word),
                                 64 * first_word);
      if (lanes_.size != 0) link_batch(first, end);
      end = first;
    }
  }

 private:
  /// Of a key of one attribute, no two values have the same digest.
  void digest_keys() {
    std::fill_n(digests_.begin(), lanes_.size, 0);
    for (const Field field : key_) {
      read_lanes(trace_, words_, field, lanes_, lanes_.event, values_);
      lanes_.for_each([digest = digests_.data(), value = values_.data()](size_t i) {
        digest[i] = (std::rotl(digest[i], 29) ^ static_cast<uint64_t>(value[i])) * 0x9E3779B97F4A7C15;
      });
    }
  }

  __attribute__((noinline)) bool have_same_key(EventId a, EventId b) const {
    return std::ranges::all_of(key_, [&](Field field) {
      return read_field(trace_, words_, field, a) == read_field(trace_, words_, field, b);
    });
  }

  void link_batch(EventNumber begin, EventNumber end) {
    digest_keys();
    const bool digest_is_key = key_.size() == 1;
    for (size_t i = lanes_.size; i-- != 0;) {
      const EventId event{lanes_.event[i]};
      if (event.value - begin >= end - begin) continue;
      if (event.value < process_begin_) {
        process_begin_ = trace_.process_of(event).first.value;
        table_.begin_process(trace_.process_end(event));
      }
      KeyTable::Entry& entry =
          table_.find(digests_[i], [&](EventId other) { return digest_is_key || have_same_key(event, other); });
      const bool shown = has_bit(visible_.data(), event.value);
      if (table_.is_used(entry)) {
        next_[event.value] = entry.event;
        if (shown) entry.event = event;
      } else if (shown) {
        table_.add(entry, {digests_[i], event});
      }
    }
  }

  Lanes lanes_;
  PerLane<int64_t> values_;
  PerLane<uint64_t> digests_;
  const TraceView& trace_;
  VocabularyView words_;
  const Bitmap& cursors_;
  const Bitmap& visible_;
  const std::vector<Field>& key_;
  EventId* next_;
  KeyTable table_;
  EventNumber process_begin_ = 0;
};

}  // namespace

Buffer<EventId> scan_same_keys(const Site<CpuExecutor>& site, const Bitmap& cursors, const Bitmap& visible,
                               const std::vector<Field>& key) {
  site.bring(columns_read(site.host_trace, key));
  const TraceView& trace = site.trace();
  const Buffer<EventId> next = site.executor.allocate<EventId>(trace.event_count + 1);  // Never empty.
  next[trace.event_count] = no_event();
  const auto next_boundary = [&](size_t event) {
    return event == 0 ? 0 : trace.process_end({static_cast<EventNumber>(event - 1)});
  };
  site.executor.for_ranges(trace.event_count, [&](size_t begin, size_t end) {
    const EventNumber first = next_boundary(begin);
    if (first < end) KeyScan(site, cursors, visible, key, next.data()).run(first, next_boundary(end));
  });
  return next;
}

}  // namespace clew::engine
