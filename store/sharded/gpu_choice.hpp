#pragma once

#include <optional>
#include <vector>

#include "store/base/id.hpp"

namespace clew::sharded {

/// A GPU, as CUDA numbers them.
using DeviceId = Id<struct DeviceTag, int>;

inline constexpr size_t max_places = 64;
inline constexpr uint64_t least_memory_cap = uint64_t{1} << 20;

/// The GPUs that work on a trace.
struct GpuChoice {
  std::vector<DeviceId> devices = {};       ///< A place for each entry, so one may come twice. None: the current GPU.
  std::optional<uint64_t> memory_cap = {};  ///< Bytes of arrays on each GPU. Without one, what is free there.
  bool columns_may_spill = true;            ///< If not, a trace that does not fit is refused.
  uint64_t reserve = 0;                     ///< Bytes to keep free for the arrays that must lie on a GPU.

  bool is_default() const { return devices.empty() && !memory_cap; }
};

/// The most bytes that a GPU engine's arrays have had at one time.
struct MemoryPeaks {
  uint64_t on_gpu = 0;  ///< On the fullest.
  uint64_t on_host = 0;
};

/// Throws InputError if one does not exist, and MachineError if they cannot update each other's memory.
void require_devices(const std::vector<DeviceId>& devices);

}  // namespace clew::sharded
