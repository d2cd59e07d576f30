#pragma once

#include <cstddef>

namespace clew {

/// The unit in which an array's memory is dealt out to GPUs and the host. Every GPU so far has pages of this size; one
/// may have a multiple.
inline constexpr size_t usual_page_bytes = size_t{2} << 20;

}  // namespace clew
