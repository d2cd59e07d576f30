// Stands in for CUDA's memory calls on a machine with three GPUs, of which the first two are joined. It hands out
// addresses with nothing behind them, and runs no kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>

namespace clew::test::pretend {

inline constexpr int host = -1;
inline constexpr size_t gpu_bytes = size_t{17} << 30;

struct Mapping {
  size_t bytes;
  int owner;
  std::set<int> readers;
};

/// By address.
const std::map<uintptr_t, Mapping>& mappings();
const Mapping& mapping_at(const std::byte* address);
size_t bytes_of(int owner);

}  // namespace clew::test::pretend
