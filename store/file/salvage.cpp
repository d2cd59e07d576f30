#include "store/file/salvage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "store/file/stored_trace.hpp"
#include "store/file/tables.hpp"
#include "store/packed/packing.hpp"
#include "store/trace/notes.hpp"
#include "store/trace/validate.hpp"

namespace clew {
namespace {

template <class Read>
auto unless_damaged(Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const InputError&) {
    return std::nullopt;
  }
}

class Salvage {
 public:
  Salvage(const SectionFile& sections, EventSink& sink)
      : data_(read_layout(sections)), file_(sections, data_), sink_(sink) {
    read_other_tables();
    validate_tables(data_);
    for (ColumnId id{0}; id.value < data_.column_count(); ++id.value) {
      parts_.push_back(unless_damaged([&] { return file_.present_part(id); }));
    }
    for (const std::string& text : data_.texts) sink_.text(text);
    for (const AttributeColumn& attribute : data_.attributes) sink_.attribute(attribute.name);
    for (const Process& process : data_.processes) sink_.declare_process(process.pid, process.rank);
    for (uint32_t block = 0; block < divide_up(data_.event_count(), block_rows); ++block) {
      class_blocks_.push_back(whole_block(column::classes, block, {}));
    }
    if (!class_blocks_.empty() && std::ranges::none_of(class_blocks_, &std::optional<Column>::has_value)) {
      file_.refuse(column::classes);
    }
  }

  void add_events() {
    name_messages();
    auto process = data_.processes.begin();
    for (uint32_t block = 0; block < class_blocks_.size(); ++block) {
      const std::vector<ColumnView> attributes = attribute_blocks(block);
      for (uint32_t row = 0; row < rows_of(block); ++row) {
        const EventNumber event = block * block_rows + row;
        while (event - process->first.value >= process->event_count) ++process;
        add_event(process->pid, event);
        for (uint32_t id = 0; id < attributes.size(); ++id) sink_.set({id}, attributes[id][row]);
      }
    }
  }

 private:
  void read_other_tables() {
    const SectionFile& sections = file_.sections();
    if (!data_.complete) sink_.mark_incomplete();
    if (auto texts = unless_damaged([&] { return read_texts(sections); })) {
      data_.texts = std::move(*texts);
    } else {
      number_texts();
    }
    if (const auto omissions = unless_damaged([&] { return read_omissions(sections); })) {
      for (const auto& [reason, count] : *omissions) sink_.omit(reason, count);
    } else {
      sink_.lose("damaged in the file: the list of what was left out before");
    }
    if (auto notes = unless_damaged([&] { return read_notes(sections); })) {
      sink_.notes() = std::move(*notes);
    } else {
      sink_.lose("damaged in the file: the notes on the run");
    }
  }

  /// Texts that differed still differ.
  void number_texts() {
    std::map<TextId, TextId> numbers{{{0}, {0}}};
    data_.texts = {""};
    for (EventClass& type : data_.classes) {
      for (TextId* text : {&type.name, &type.op, &type.site}) {
        const auto [entry, added] = numbers.try_emplace(*text, TextId{static_cast<uint32_t>(numbers.size())});
        if (added) data_.texts.push_back(fmt::format("text{}", entry->second.value));
        *text = entry->second;
      }
    }
    sink_.lose("damaged in the file: names, ops and sites, now called text1 and so on", data_.texts.size() - 1);
  }

  uint32_t rows_of(uint32_t block) const { return std::min(block_rows, data_.event_count() - block * block_rows); }

  std::optional<Column> whole_block(ColumnId id, uint32_t block, ColumnView contexts) const {
    const std::optional<PackedView>& part = parts_[id.value];
    if (!part || !file_.is_whole(id, *part, block)) return std::nullopt;
    return unpack_one_block(*part, block, contexts, value_limit(data_, id));
  }

  /// Null if it is lost.
  const EventClass* class_of(EventNumber event) const {
    const std::optional<Column>& ids = class_blocks_[event / block_rows];
    return ids ? &data_.classes[ids->view()[event % block_rows]] : nullptr;
  }

  /// One end's link is enough to keep a pair.
  void name_messages() {
    messages_.resize(data_.event_count());
    std::vector<std::optional<MessageId>> groups(data_.group_count);
    for (uint32_t block = 0; block < class_blocks_.size(); ++block) {
      const std::optional<Column>& ids = class_blocks_[block];
      const std::optional<Column> links = ids ? whole_block(column::links, block, ids->view()) : std::nullopt;
      for (uint32_t row = 0; links && row < rows_of(block); ++row) {
        const EventNumber event = block * block_rows + row;
        const Linkage linkage = class_of(event)->linkage;
        const auto link = static_cast<EventNumber>(links->view()[row]);
        if (linkage == Linkage::None) continue;
        std::vector<std::optional<MessageId>>& others = linkage == Linkage::Pair ? messages_ : groups;
        if (link >= others.size()) file_.refuse(column::links);
        if (!others[link]) others[link] = sink_.new_message();
        messages_[event] = others[link];
      }
    }
  }

  std::vector<ColumnView> attribute_blocks(uint32_t block) {
    attribute_blocks_.clear();
    std::vector<ColumnView> views;
    const std::optional<Column>& ids = class_blocks_[block];
    for (AttributeId id{0}; ids && id.value < data_.attributes.size(); ++id.value) {
      const std::optional<Column> values = whole_block(column::of(id), block, ids->view());
      if (!values) sink_.lose(field_omission(data_.attributes[id.value].name, "damaged in the file"), rows_of(block));
      views.push_back(attribute_blocks_.emplace_back(values.value_or(Column{})).view());
    }
    return views;
  }

  void add_event(Pid pid, EventNumber event) {
    const EventClass* const type = class_of(event);
    if (type == nullptr) {
      sink_.add({pid, Kind::User, sink_.text("lost")});
      return sink_.lose("damaged in the file: events, now U_lost");
    }
    sink_.add({pid, type->kind, type->name, type->op, type->site});
    if (type->linkage == Linkage::None) return;
    if (const std::optional<MessageId> message = messages_[event]) return sink_.join(*message);
    sink_.lose("damaged in the file: links from an event to its message");
  }

  TraceData data_;
  StoredTrace file_;
  EventSink& sink_;
  std::vector<std::optional<PackedView>> parts_;
  std::vector<std::optional<Column>> class_blocks_;
  std::vector<Column> attribute_blocks_;
  std::vector<std::optional<MessageId>> messages_;
};

}  // namespace

void salvage_clew(const NamedPath& source, EventSink& sink) {
  const SectionFile sections(source, clew_version);
  try {
    Salvage(sections, sink).add_events();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}, so nothing can be salvaged", error.what()));
  }
}

}  // namespace clew
