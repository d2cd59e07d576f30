#include "matcher/diagnose/streams.hpp"

namespace clew::diagnose {

Streams::Streams(const Run& run, const std::vector<const Process*>& processes) : classes_(run.outline.classes) {
  for (const Process* process : processes) {
    if (!pieces_.empty() && pieces_.back().first.value + pieces_.back().count == process->first.value) {
      pieces_.back().count += process->event_count;
    } else {
      pieces_.push_back({process->first, process->event_count});
    }
  }
  constexpr std::array<std::pair<Field, std::string_view>, 6> attributes{
      {{Buffer, "buf"}, {Buffer2, "buf2"}, {Buffer3, "buf3"}, {Buffer4, "buf4"}, {Source, "src"}, {Bytes, "bytes"}}};
  for (Piece& piece : pieces_) {
    const auto rows = [&](ColumnId id) { return run.trace.rows(id, piece.first, piece.count); };
    piece.columns[Classes] = rows(column::classes);
    piece.columns[Links] = rows(column::links);
    for (const auto& [field, name] : attributes) {
      if (const std::optional<AttributeId> id = run.trace.find_attribute(name))
        piece.columns[field] = rows(column::of(*id));
    }
    for (EventId event = piece.first; event.value - piece.first.value < piece.count; ++event.value) {
      const EventClass& type = class_of(event);
      if (type.linkage != Linkage::Group) continue;
      members_.push_back({row_key({static_cast<uint32_t>(value(Links, event))}, side_of(type.kind)), event});
    }
  }
  std::ranges::stable_sort(members_, {}, &Member::row);
}

int64_t Streams::value(Field field, EventId event) const {
  const Piece& piece = *std::prev(std::ranges::upper_bound(pieces_, event, {}, &Piece::first));
  return piece.columns[field].view()[event.value - piece.first.value];
}

void Streams::add_other_ends(const EventClass& type, int64_t link, std::vector<EventId>& ends) const {
  if (type.linkage == Linkage::Pair) ends.push_back({static_cast<EventNumber>(link)});
  if (type.linkage != Linkage::Group) return;
  const RowKey row = row_key({static_cast<uint32_t>(link)}, opposite(side_of(type.kind)));
  for (const Member& member : std::ranges::equal_range(members_, row, {}, &Member::row)) ends.push_back(member.event);
}

}  // namespace clew::diagnose
