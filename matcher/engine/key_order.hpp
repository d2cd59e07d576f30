// Brings together the events that agree in the attributes of a `per`.
#pragma once

#include "matcher/engine/site.hpp"
#include "store/base/skip_index.hpp"

namespace clew::engine {

struct KeyOrder {
  Buffer<EventNumber> events;  ///< Ascending within each key.
  Bitmap key_starts;           ///< The positions in `events` at which a key begins.
};

template <class Executor>
KeyOrder order_by_key(const Site<Executor>& site, const Bitmap& selected, const std::vector<Field>& key) {
  const Executor& executor = site.executor;
  site.bring(columns_read(site.host_trace, key));
  const TraceView trace = site.trace();
  const VocabularyView words = site.words();
  Buffer<EventNumber> events = list_bits(executor, selected);
  const size_t size = events.size();
  Buffer<uint32_t> digits = executor.template allocate<uint32_t>(size);
  unsigned sorts = 0;
  // Stable sorts by 16 bits of an attribute at a time. Adding 1 makes "absent" small, so that one is mostly enough.
  for (const Field field : key) {
    for (unsigned shift = 0; shift < 64; shift += 16) {
      uint32_t* const digit = digits.data();
      const EventNumber* const event = events.data();
      const uint64_t with_higher_bits = executor.sum(size, [=] CLEW_HD(size_t i) {
        const uint64_t value = static_cast<uint64_t>(read_field(trace, words, field, {event[i]})) + 1;
        digit[i] = static_cast<uint16_t>(value >> shift);
        return value >> shift >> 16 != 0;
      });
      executor.stable_sort(digits, events, UINT16_MAX);
      ++sorts;
      if (with_higher_bits == 0) break;
    }
  }
  if (sorts == 1) {
    // The digits are the whole keys, and unlike those they lie in order.
    const uint32_t* const digit = digits.data();
    return {events,
            select_bits(executor, size, [=] CLEW_HD(EventNumber i) { return i == 0 || digit[i] != digit[i - 1]; })};
  }

  const Buffer<Field> fields = executor.upload(key);
  const Field* const first_field = fields.data();
  const size_t field_count = fields.size();
  const EventNumber* const event = events.data();
  return {events, select_bits(executor, size, [=] CLEW_HD(EventNumber i) {
            bool differs = i == 0;
            for (size_t f = 0; f < field_count && !differs; ++f) {
              differs = read_field(trace, words, first_field[f], {event[i]}) !=
                        read_field(trace, words, first_field[f], {event[i - 1]});
            }
            return differs;
          })};
}

/// A skip index over the bits of `a` or `b`, and bit `end`.
template <class Executor>
SkipIndex index_either(const Executor& executor, const uint64_t* a, const uint64_t* b, size_t end) {
  return make_skip_index(executor, make_bitmap(executor, words_for(end), [=] CLEW_HD(size_t word) {
                           return a[word] | b[word] | uint64_t{word == end / 64} << end % 64;
                         }));
}

}  // namespace clew::engine
