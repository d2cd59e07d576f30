#include "store/trace/event.hpp"

#include <fmt/format.h>

namespace clew {

void refuse_events(uint64_t events, const std::string& where) {
  const bool wide_would_do = !wide_build && events <= max_wide_events;
  throw LimitError(fmt::format("{}a trace has at most {} events, so {} are too many{}", where, max_events, events,
                               wide_would_do ? "; a build with -DCLEW_WIDE=ON takes more" : ""));
}

void refuse_long_process(Pid pid) {
  throw LimitError(
      fmt::format("a process has at most {} events, and process {} has more", max_narrow_events, pid.value));
}

}  // namespace clew
