// Finds the hyperedges of events that name a message or stand in a channel's queue, on either processor.
#pragma once

#include "store/hypergraph/channels.hpp"
#include "store/trace/trace_view.hpp"

namespace clew {

/// By event number. A shape is a class whose linkage is not known yet.
struct Linking {
  EventNumber event_count;
  ColumnView shape_ids;
  const EventClass* shapes;
  EventNumber* links;
  Linkage* linkages;

  CLEW_INLINE Side side(size_t event) const { return side_of(shapes[shape_ids[event]].kind); }

  CLEW_INLINE void set(size_t event, Linkage linkage, EventNumber link) const {
    links[event] = link;
    linkages[event] = linkage;
  }
};

/// For each side of each message, how many members it has and the sum of their numbers. One addition keeps both if they
/// fit one word.
struct MessageSides {
  static constexpr size_t words_a_side = wide_build ? 2 : 1;

  uint64_t* words;

  CLEW_INLINE uint64_t* of(size_t message, Side side) const {
    return words + (2 * message + static_cast<size_t>(side)) * words_a_side;
  }

  CLEW_INLINE void add(size_t message, Side side, uint64_t event) const {
    shared_add(*of(message, side), wide_build ? 1 : event << 32 | 1);
    if (wide_build) shared_add(of(message, side)[1], event);
  }

  CLEW_INLINE EventNumber size(size_t message, Side side) const { return static_cast<EventNumber>(*of(message, side)); }

  CLEW_INLINE EventNumber only_member(size_t message, Side side) const {
    return wide_build ? of(message, side)[1] : *of(message, side) >> 32;
  }

  CLEW_INLINE Linkage linkage(size_t message) const {
    const EventNumber sources = size(message, Side::Sources);
    const EventNumber targets = size(message, Side::Targets);
    if (sources == 1 && targets == 1) return Linkage::Pair;
    return sources + targets > 1 ? Linkage::Group : Linkage::None;
  }
};

/// Returns the number of groups, which are numbered in the order of their messages.
template <class Executor>
uint32_t link_messages(const Executor& executor, const Linking& linking, ColumnView messages,
                       EventNumber message_count) {
  if (messages.width == 0) return 0;
  const Buffer<uint64_t> words = executor.template zeroed<uint64_t>(2 * MessageSides::words_a_side * message_count);
  const MessageSides sides{words.data()};
  executor.for_each(linking.event_count, [=] CLEW_HD(size_t event) {
    if (const int64_t id = messages[event]; id != absent) sides.add(id, linking.side(event), event);
  });
  const Buffer<EventNumber> groups_through = executor.template allocate<EventNumber>(message_count);
  EventNumber* const groups = groups_through.data();
  executor.for_each(message_count,
                    [=] CLEW_HD(size_t id) { groups[id] = sides.linkage(id) == Linkage::Group ? 1 : 0; });
  executor.prefix_sum(groups_through);
  executor.for_each(linking.event_count, [=] CLEW_HD(size_t event) {
    const int64_t id = messages[event];
    const Linkage linkage = id == absent ? Linkage::None : sides.linkage(id);
    if (linkage == Linkage::Group) linking.set(event, linkage, groups[id] - 1);
    if (linkage == Linkage::Pair) linking.set(event, linkage, sides.only_member(id, opposite(linking.side(event))));
  });
  const uint64_t group_count = executor.download(groups + message_count - 1, 1).front();
  if (group_count > max_groups) refuse_slots(2 * group_count);
  return static_cast<uint32_t>(group_count);
}

/// `turns` are each one less than the event's turn. Channels are paired in batches of about `batch_events`, since one
/// store may not hold them all.
template <class Executor>
void link_channels(const Executor& executor, const Linking& linking, ColumnView channels, ColumnView turns,
                   uint32_t channel_count, EventNumber batch_events) {
  if (channels.width == 0) return;
  const auto batches = static_cast<uint32_t>(std::bit_ceil(divide_up(linking.event_count, batch_events)));
  for (uint32_t batch = 0; batch < batches; ++batch) {
    Buffer<EventNumber> queued =
        list_bits(executor, select_bits(executor, linking.event_count, [=] CLEW_HD(EventNumber event) {
                    return channels[event] != absent && (channels[event] & (batches - 1)) == batch;
                  }));
    if (turns.width != 0) {
      Buffer<uint32_t> keys = executor.template allocate<uint32_t>(queued.size());
      uint32_t* const key = keys.data();
      const EventNumber* const event = queued.data();
      executor.for_each(keys.size(), [=] CLEW_HD(size_t i) { key[i] = turns[event[i]] + 1; });
      executor.stable_sort(keys, queued);
    }
    const Hypergraph queues = build_hypergraph(executor, std::move(queued), [=] CLEW_HD(EventId event) {
      return row_key({static_cast<uint32_t>(channels[event.value])}, linking.side(event.value));
    });
    zip_channels(executor, queues.view(), channel_count, [=] CLEW_HD(EventId send, EventId receive) {
      linking.set(send.value, Linkage::Pair, receive.value);
      linking.set(receive.value, Linkage::Pair, send.value);
    });
  }
}

/// Fills `classes` with each shape in each linkage that some event has, and returns the events' class ids.
template <class Executor>
Column classify(const Executor& executor, const std::vector<EventClass>& shapes, ColumnView shape_ids,
                const Buffer<Linkage>& event_linkages, std::vector<EventClass>& classes) {
  constexpr uint32_t linkage_count = 3;
  const Linkage* const linkages = event_linkages.data();
  const auto variant = [=] CLEW_HD(size_t event) {
    return static_cast<uint32_t>(shape_ids[event] * linkage_count + static_cast<uint32_t>(linkages[event]));
  };
  const Bitmap marks = executor.template zeroed<uint64_t>(words_for(shapes.size() * linkage_count));
  uint64_t* const mark = marks.data();
  executor.for_each(event_linkages.size(), [=] CLEW_HD(size_t event) { set_shared_bit(mark, variant(event)); });

  const std::vector<uint64_t> seen = executor.download(mark, marks.size());
  std::vector<uint32_t> ids(shapes.size() * linkage_count);
  for (uint32_t shape = 0; shape < shapes.size(); ++shape) {
    const size_t before = classes.size();
    for (uint32_t linkage = 0; linkage < linkage_count; ++linkage) {
      if (!has_bit(seen.data(), shape * linkage_count + linkage)) continue;
      ids[shape * linkage_count + linkage] = classes.size();
      classes.emplace_back(shapes[shape]).linkage = static_cast<Linkage>(linkage);
    }
    // A name whose events have all left a window is still a name of the trace.
    if (classes.size() == before) classes.push_back(shapes[shape]);
  }

  const uint32_t width = width_of(static_cast<int64_t>(classes.size()) - 1);
  const Column class_ids{executor.template allocate<std::byte>(event_linkages.size() * width), width};
  const Buffer<uint32_t> uploaded = executor.upload(ids);
  const uint32_t* const id = uploaded.data();
  const ColumnView out = class_ids.view();
  executor.for_each(event_linkages.size(), [=] CLEW_HD(size_t event) { out.set(event, id[variant(event)]); });
  return class_ids;
}

}  // namespace clew
