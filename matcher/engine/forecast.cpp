#include "matcher/engine/forecast.hpp"

#include <set>

namespace clew {
namespace {

// Nanoseconds of one core for each event of the trace. `bench_auto` shows how well they choose.
constexpr double unpacking_a_byte = 2;
constexpr double plain_step = 0.1;
constexpr double follow_or_value = 1.2;
constexpr double same_key_scan = 5;
constexpr double hard_loop = 12;

constexpr double waking_seconds = 0.33;
/// How many cores do a GPU's work in its time.
constexpr double cores_a_gpu = 55;

bool reads_values(const Instruction& step) {
  return step.opcode == Opcode::Assign || step.opcode == Opcode::Assert || step.test.condition.value != 0;
}

/// The class of a send says whether it was received, so a last `@ R` reads no link.
bool reads_links(const Program& chain) {
  for (Address address = 0; address < chain.code.size(); ++address) {
    if (!is_follow(chain.code[address].opcode)) continue;
    if (reads_values(chain.code[address + 1]) || address + 3 < chain.code.size()) return true;
  }
  return false;
}

double cost_of(const Program& chain) {
  const auto is_hard = [](const Instruction& step) { return is_follow(step.opcode) || reads_values(step); };
  double cost = 0;
  for (Address address = 0; address < chain.code.size(); ++address) {
    const Instruction& step = chain.code[address];
    cost += is_hard(step) ? follow_or_value : plain_step;
    if (chain.loops_back(address) &&
        (step.stateful || std::any_of(&chain.code[step.argument], &chain.code[address], is_hard))) {
      cost += hard_loop;
    }
  }
  for (const Filter& filter : chain.filters) cost += filter.per.empty() ? plain_step : same_key_scan;
  return cost;
}

}  // namespace

bool gpu_would_be_quicker(const Trace& trace, const std::vector<std::shared_ptr<const Program>>& chains,
                          const std::vector<ColumnId>& columns, size_t threads) {
  std::set<ColumnId> read(columns.begin(), columns.end());
  read.insert(column::classes);
  double cost = 0;
  for (const std::shared_ptr<const Program>& chain : chains) {
    cost += cost_of(*chain);
    if (reads_links(*chain)) read.insert(column::links);
  }
  const std::vector<PackedColumn>& packed = trace.data().packed;
  const auto unpacking = [&](ColumnId id) { return packed.empty() ? 0 : unpacking_a_byte * packed[id.value].width; };
  for (const ColumnId id : read) cost += unpacking(id);
  // The GPU takes the links whether or not they are read.
  const double gpu_cost = cost + (read.contains(column::links) ? 0 : unpacking(column::links));
  const double billions = 1e-9 * static_cast<double>(trace.event_count());
  return waking_seconds + billions * gpu_cost / cores_a_gpu < billions * cost / static_cast<double>(threads);
}

}  // namespace clew
