#include "matcher/ranks/share.hpp"

#include "store/trace/validate.hpp"

namespace clew::ranks {
namespace {

/// The other ranks' processes stay, without events, since a chain may ask for a peer's rank.
TraceData tables_of_share(const TraceData& whole, EventId first, EventNumber size) {
  TraceData share;
  share.classes = whole.classes;
  share.group_count = whole.group_count;
  for (const AttributeColumn& attribute : whole.attributes) {
    share.attributes.push_back({attribute.name, {{}, attribute.values.width}});
  }
  for (Process process : whole.processes) {
    if (process.first.value - first.value >= size) process.event_count = 0;
    process.first.value = std::clamp(process.first.value, first.value, first.value + size) - first.value;
    share.processes.push_back(process);
  }
  return share;
}

}  // namespace

Share::Share(const Trace& trace, Team& team, CpuExecutor executor)
    : trace_(trace),
      team_(team),
      executor_(std::move(executor)),
      division_(trace.data(), team.size(), team.rank()),
      tables_(tables_of_share(trace.data(), division_.first(team.rank()), division_.size(team.rank()))),
      resident_(executor_, tables_) {
  const EventNumber first = division_.first(team.rank()).value;
  if (const auto& file = trace.data().file) {
    file->check_if_quick(divide_up(first, block_rows), divide_up(first + tables_.event_count(), block_rows));
  }
  bring_one(column::classes);
}

void Share::bring(const std::vector<ColumnId>& columns) {
  for (const ColumnId id : columns) bring_one(id);
}

void Share::bring_one(ColumnId id) {
  if (resident_.has(id)) return;
  const Column values = trace_.rows(id, division_.first(team_.rank()), tables_.event_count());
  if (id == column::links) localise_links(values);
  resident_.put(id, values);
  view_ = resident_.view();
  if (id == column::links) add_up_group_sizes();
  view_.group_sizes = group_sizes_.data();
}

void Share::localise_links(const Column& links) {
  crossing_ = executor_.zeroed<uint64_t>(words_for(view_.event_count));
  uint64_t strays = 0;
  const uint64_t fingerprint = executor_.sum(crossing_.size(), [&](size_t word) {
    auto* const link = reinterpret_cast<EventNumber*>(links.bytes.data());
    const EventNumber own = view_.event_count;
    const EventNumber all = trace_.event_count();
    const EventNumber first = division_.first(team_.rank()).value;
    uint64_t sum = 0;
    uint64_t crossing = 0;
    for (EventNumber event = 64 * word; event < std::min<size_t>(own, 64 * word + 64); ++event) {
      const EventClass& type = view_.class_of({event});
      const bool paired = type.linkage == Linkage::Pair;
      if (link[event] >= (paired ? all : view_.group_count) && type.linkage != Linkage::None) shared_or(strays, 1);
      if (!paired) continue;
      sum += pair_fingerprint(first + event, link[event], type.kind == Kind::Receive);
      link[event] = division_.near({link[event]}).value;
      crossing |= uint64_t{link[event] >= own} << event % 64;
    }
    crossing_[word] = crossing;
    return sum;
  });
  if (strays != 0 || team_.sum(fingerprint) != 0) refuse_unsound(trace_.data(), column::links);
}

void Share::add_up_group_sizes() {
  struct Row {
    RowKey key;
    uint32_t size;
  };
  Parcel own;
  for (GroupId group{0}; group.value < view_.group_count; ++group.value) {
    for (const Side side : {Side::Sources, Side::Targets}) {
      const RowKey key = row_key(group, side);
      if (const uint32_t size = resident_.view().group_sizes[key.value]; size != 0) own.put(Row{key, size});
    }
  }
  group_sizes_.resize(2 * size_t{view_.group_count} + 1);
  for (Parcel& parcel : team_.tell_all(own)) {
    while (!parcel.exhausted()) {
      const auto row = parcel.take<Row>();
      group_sizes_[row.key.value] += row.size;
    }
  }
}

void Share::keep_paired_sends(const Bitmap& sends, const Bitmap& ends) {
  executor_.filter_bits(sends, [links = view_.links, own = view_.event_count, end = ends.data()](EventNumber send) {
    return links[send] >= own || has_bit(end, links[send]);
  });
  constexpr size_t words_a_batch = size_t{1} << 13;
  for (size_t first = 0; first < words_for(division_.largest_size()); first += words_a_batch) {
    ask_receivers(sends, ends, first, std::min(first + words_a_batch, sends.size()));
  }
}

void Share::ask_receivers(const Bitmap& sends, const Bitmap& ends, size_t first_word, size_t end_word) {
  const auto for_each_crossing = [&](auto visit) {
    for (size_t word = first_word; word < end_word; ++word) {
      for (uint64_t rest = sends[word] & crossing_[word]; rest != 0; rest &= rest - 1) {
        const EventId receive = division_.in_trace({view_.links[64 * word + lowest_one(rest)]});
        if (!visit(division_.owner(receive), receive)) sends[word] &= ~(uint64_t{1} << lowest_one(rest));
      }
    }
  };
  Parcels questions = team_.blank();
  for_each_crossing([&](Rank owner, EventId receive) {
    questions[owner.value].put(receive);
    return true;
  });
  questions = team_.exchange(std::move(questions));
  Parcels answers = team_.blank();
  for (size_t asker = 0; asker < questions.size(); ++asker) {
    while (!questions[asker].exhausted()) {
      answers[asker].put(has_bit(ends.data(), division_.near(questions[asker].take<EventId>()).value));
    }
  }
  answers = team_.exchange(std::move(answers));
  for_each_crossing([&](Rank owner, EventId) { return answers[owner.value].take<bool>(); });
}

void Share::unite(const Bitmap& bits) {
  for (Parcel& parcel : team_.tell_all(Parcel().put_list(bits.span()))) {
    std::ranges::transform(parcel.take_list<uint64_t>(), bits.span(), bits.data(), std::bit_or<>());
  }
}

}  // namespace clew::ranks
