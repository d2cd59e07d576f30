#include "store/formats/halo.hpp"

#include <fmt/format.h>

#include "store/base/cpu_executor.hpp"

namespace clew {
namespace {

/// The way that a message travels, which names both its send and its receive.
enum Direction : uint8_t { North, South, East, West };

constexpr uint32_t directions = 4;
constexpr uint32_t events_per_step = 2 * directions;

struct Order {
  std::array<uint8_t, directions> direction_at{North, South, East, West};
  std::array<uint8_t, directions> position_of{};
};

/// Every order of the directions: entry n is the Fisher-Yates shuffle whose choices are the mixed-radix digits of n.
constexpr std::array<Order, 24> all_orders = [] {
  std::array<Order, 24> orders{};
  for (uint32_t number = 0; number < orders.size(); ++number) {
    auto& [direction_at, position_of] = orders[number];
    for (uint32_t left = directions, digits = number; left > 1; digits /= left--) {
      std::swap(direction_at[left - 1], direction_at[digits % left]);
    }
    for (uint8_t position = 0; position < directions; ++position) position_of[direction_at[position]] = position;
  }
  return orders;
}();

/// Published match counts depend on these constants.
const Order& order_of(uint64_t process, uint64_t step, Side side) {
  uint64_t hash = ((process << 33 | step << 1 | (side == Side::Targets ? 1 : 0)) + 1) * 0x9E3779B97F4A7C15;
  hash = (hash ^ hash >> 31) * 0xBF58476D1CE4E5B9;
  return all_orders[(hash ^ hash >> 29) % all_orders.size()];
}

class Torus {
 public:
  explicit Torus(uint32_t processes) : processes_(processes), width_(processes) {
    for (uint32_t height = 1; height * height <= processes; ++height) {
      if (processes % height == 0) width_ = processes / height;
    }
  }

  /// By Direction.
  std::array<uint32_t, directions> neighbours(uint32_t process) const {
    const uint32_t column = process % width_;
    const uint32_t row_start = process - column;
    return {(process + processes_ - width_) % processes_, (process + width_) % processes_,
            row_start + (column + 1) % width_, row_start + (column + width_ - 1) % width_};
  }

 private:
  uint32_t processes_;
  uint32_t width_;
};

uint32_t steps_for(uint64_t processes, uint64_t events) {
  if (processes == 0) throw InputError("a halo exchange needs at least one process");
  if (processes > max_processes) {
    throw LimitError(fmt::format("a trace has at most {} processes, so {} are too many", max_processes, processes));
  }
  const uint64_t step = processes * events_per_step;
  if (events < step) {
    throw InputError(fmt::format("one step of a halo exchange on {} processes has {} events, so {} are too few",
                                 processes, step, events));
  }
  if (events / step * step > max_events) refuse_events(events);
  if (events / step * events_per_step > max_narrow_events) refuse_long_process({0});
  return events / step;
}

void fill_events(const TraceData& data, uint32_t steps) {
  const Torus torus(data.processes.size());
  const auto first_event = [steps](uint32_t process, uint32_t step, Side side) {
    return (EventNumber{process} * steps + step) * events_per_step + (side == Side::Targets ? directions : 0);
  };
  CpuExecutor().for_each(data.links.size() / events_per_step, [=, classes = data.class_ids.bytes.data(),
                                                               links = data.links.data()](EventNumber number) {
    const uint32_t process = number / steps;
    const uint32_t step = number % steps;
    const std::array<uint32_t, directions> neighbours = torus.neighbours(process);
    for (const Side side : {Side::Sources, Side::Targets}) {
      const bool sends = side == Side::Sources;
      EventNumber event = first_event(process, step, side);
      for (const uint8_t direction : order_of(process, step, side).direction_at) {
        const uint32_t other = neighbours[sends ? direction : direction ^ 1];  // What goes north comes from the south.
        classes[event] = static_cast<std::byte>(sends ? direction : directions + direction);
        links[event++] =
            first_event(other, step, opposite(side)) + order_of(other, step, opposite(side)).position_of[direction];
      }
    }
  });
}

}  // namespace

Trace generate_halo(uint64_t processes, uint64_t events) {
  const uint32_t steps = steps_for(processes, events);
  const uint32_t events_each = steps * events_per_step;
  TraceData data;
  data.processes.reserve(processes);
  for (uint32_t pid = 0; pid < processes; ++pid)
    data.processes.push_back({{pid}, pid, {EventNumber{pid} * events_each}, events_each});
  data.texts = {"", "north", "south", "east", "west"};
  for (const Kind kind : {Kind::Send, Kind::Receive}) {
    for (uint32_t name = 1; name <= directions; ++name) data.classes.push_back({kind, Linkage::Pair, {name}, {}, {}});
  }
  for (const std::string_view name : standard_attributes) data.attributes.push_back({std::string(name), {}});
  data.class_ids = Column::allocate(processes * events_each, 1);
  data.links = host_buffer<EventNumber>(processes * events_each);
  fill_events(data, steps);
  return Trace(std::move(data));
}

}  // namespace clew
