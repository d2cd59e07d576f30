#pragma once

#include <cstdint>
#include <type_traits>

namespace clew {

#ifdef CLEW_WIDE
inline constexpr bool wide_build = true;
#else
inline constexpr bool wide_build = false;
#endif

/// A row of a column, or a bit of a bitmap. Four bytes halve the memory that links take, and fit twice as many into a
/// vector, so eight are a choice of the build.
using Index = std::conditional_t<wide_build, uint64_t, uint32_t>;

}  // namespace clew
