// CUDA's virtual memory: one range of addresses whose pages belong to several GPUs and the host.
#pragma once

#include <memory>

#include "store/base/gpu_page.hpp"
#include "store/sharded/gpu_choice.hpp"

namespace clew::sharded {

struct Piece {
  std::optional<DeviceId> device;  ///< Nothing for the host.
  size_t bytes;
};

/// The pieces, one after another. Each of the `readers` can read and write all of them, and the host its own. Pages
/// that two pieces share go to the host if one is the host's, and otherwise to the first. No work may be using the
/// range when it is released. Throws LimitError if the memory is used up.
std::shared_ptr<std::byte> map_pieces(const std::vector<Piece>& pieces, const std::vector<DeviceId>& readers);

}  // namespace clew::sharded
