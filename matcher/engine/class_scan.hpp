// Turns a set of classes into the bitmap of their events. Most chains spend most of their time here.
#pragma once

#include "matcher/engine/site.hpp"

namespace clew::engine {

/// The bits of 64 one-byte class ids, which lie below 128, that are in the set `high:low`.
CLEW_INLINE uint64_t select_class_bytes(const std::byte* ids, uint64_t low, uint64_t high) {
  struct alignas(16) Sixteen {
    uint8_t ids[16];
  };
  uint64_t word = 0;
  for (unsigned part = 0; part < 4; ++part) {
    const Sixteen sixteen = reinterpret_cast<const Sixteen*>(ids)[part];
    uint32_t bits = 0;
    for (unsigned i = 0; i < 16; ++i) {
      bits |= static_cast<uint32_t>((sixteen.ids[i] < 64 ? low : high) >> sixteen.ids[i] % 64 & 1) << i;
    }
    word |= uint64_t{bits} << 16 * part;
  }
  return word;
}

/// `select_class_bytes` for each of `words` whole words.
template <class Executor>
void scan_class_bytes(const Executor& executor, const std::byte* ids, uint64_t low, uint64_t high, uint64_t* out,
                      size_t words) {
  executor.for_each(words, [=] CLEW_HD(size_t word) { out[word] = select_class_bytes(ids + 64 * word, low, high); });
}

/// The same with vector instructions, where the processor has them.
void scan_class_bytes(const CpuExecutor& executor, const std::byte* ids, uint64_t low, uint64_t high, uint64_t* out,
                      size_t words);

template <class Executor>
Bitmap events_of_classes(const Site<Executor>& site, const ClassSet& classes) {
  const ColumnView ids = site.trace().class_ids;
  const size_t events = site.trace().event_count;
  const Bitmap bitmap = site.executor.template allocate<uint64_t>(site.word_count());
  uint64_t* const out = bitmap.data();
  const size_t scanned = ids.width == 1 ? events / 64 : 0;
  const std::vector<uint64_t>& set = classes.words();
  if (scanned != 0) scan_class_bytes(site.executor, ids.bytes, set[0], set.size() > 1 ? set[1] : 0, out, scanned);

  const Bitmap table = site.executor.upload(set);
  const uint64_t* const members = table.data();
  site.executor.for_each(bitmap.size() - scanned, [=] CLEW_HD(size_t offset) {
    const size_t first = 64 * (scanned + offset);
    uint64_t word = 0;
    for (unsigned bit = 0; bit < 64 && first + bit < events; ++bit) {
      word |= uint64_t{has_bit(members, static_cast<uint32_t>(ids[first + bit]))} << bit;
    }
    out[scanned + offset] = word;
  });
  return bitmap;
}

template <class Executor>
std::vector<uint64_t> count_by_class(const Site<Executor>& site, const Bitmap& events) {
  const ColumnView ids = site.trace().class_ids;
  const uint64_t* const words = events.data();
  return site.executor.histogram(
      site.trace().event_count, static_cast<int>(site.host_trace.data().classes.size()),
      [=] CLEW_HD(size_t event) { return has_bit(words, event) ? static_cast<int>(ids[event]) : -1; });
}

}  // namespace clew::engine
