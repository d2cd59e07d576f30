#include "store/trace/blocks.hpp"

#include "store/base/cpu_executor.hpp"
#include "store/packed/packing.hpp"
#include "store/trace/validate.hpp"

namespace clew {
namespace {

constexpr size_t blocks_a_task = 256;

struct GroupMembers {
  std::vector<uint32_t> rows;
  std::vector<EventNumber> events;
};

void gather_block(const TraceData& data, uint32_t block, GroupMembers& members) {
  const Column classes = unpack_block_of(data, column::classes, block, {});
  std::optional<Column> links;
  for (uint32_t row = 0; row < classes.bytes.size() / classes.width; ++row) {
    const EventClass& type = data.classes[classes.view()[row]];
    if (type.linkage != Linkage::Group) continue;
    if (!links) links = unpack_block_of(data, column::links, block, classes.view());
    const GroupId group{static_cast<uint32_t>(links->view()[row])};
    if (group.value >= data.group_count) refuse_unsound(data, column::links);
    members.rows.push_back(row_key(group, side_of(type.kind)).value);
    members.events.push_back(block * block_rows + row);
  }
}

template <class T>
Buffer<T> take_joined(std::vector<GroupMembers>& parts, std::vector<T> GroupMembers::* list) {
  size_t size = 0;
  for (const GroupMembers& part : parts) size += (part.*list).size();
  const Buffer<T> all = host_buffer<T>(size);
  T* end = all.data();
  for (GroupMembers& part : parts) end = std::ranges::copy(std::exchange(part.*list, {}), end).out;
  return all;
}

}  // namespace

Column unpack_block_of(const TraceData& data, ColumnId id, uint32_t block, ColumnView classes) {
  if (data.file) data.file->check(id, block);
  const std::optional<Column> values =
      unpack_one_block(data.packed[id.value].view(), block, classes, value_limit(data, id));
  if (!values) refuse_unsound(data, id);
  return *values;
}

Column unpack_rows(const TraceData& data, ColumnId id, EventId first, EventNumber count) {
  const size_t width = data.packed[id.value].width;
  Column rows = Column::allocate(count, width);
  if (width == 0 || count == 0) return rows;
  const size_t end = size_t{first.value} + count;
  const size_t first_block = first.value / block_rows;
  const auto unpack = [&](size_t from, size_t to) {
    for (size_t block = first_block + from; block < first_block + to; ++block) {
      Column values = unpack_block_of(data, column::classes, block, {});
      if (id != column::classes) values = unpack_block_of(data, id, block, values.view());
      const size_t begin = std::max<size_t>(first.value, block * block_rows);
      std::copy_n(values.bytes.data() + begin % block_rows * width,
                  (std::min(end, (block + 1) * block_rows) - begin) * width,
                  rows.bytes.data() + (begin - first.value) * width);
    }
  };
  CpuExecutor().for_ranges(divide_up(end, block_rows) - first_block, unpack, blocks_a_task);
  return rows;
}

Hypergraph gather_groups(const TraceData& data) {
  if (data.group_count == 0) return {};
  const CpuExecutor cpu;
  const size_t blocks = divide_up(data.event_count(), block_rows);
  std::vector<GroupMembers> parts(divide_up(blocks, blocks_a_task));
  const auto gather = [&](size_t begin, size_t end) {
    for (size_t block = begin; block < end; ++block) gather_block(data, block, parts[begin / blocks_a_task]);
  };
  cpu.for_ranges(blocks, gather, blocks_a_task);
  return store_members(cpu, take_joined(parts, &GroupMembers::rows), take_joined(parts, &GroupMembers::events));
}

}  // namespace clew
