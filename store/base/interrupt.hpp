// Stops long work early, as Ctrl-C does in the REPL. The executors look at the flag between their steps, so only a
// long loop that uses none must call `throw_if_interrupted` itself.
#pragma once

#include <atomic>
#include <exception>

namespace clew {

/// It is no Error, so that nothing takes it for a fault of the input or the machine.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

namespace detail {
/// A page of its own, which a GPU can map.
struct alignas(4096) InterruptPage {
  std::atomic<bool> flag = false;
};
inline InterruptPage interrupt_page;
}  // namespace detail

/// A signal handler may call it.
inline void request_interrupt() { detail::interrupt_page.flag.store(true, std::memory_order_relaxed); }
/// Only while no work runs: a loop that has skipped steps relies on still finding the flag set.
inline void clear_interrupt() { detail::interrupt_page.flag.store(false, std::memory_order_relaxed); }

inline bool is_interrupted() { return detail::interrupt_page.flag.load(std::memory_order_relaxed); }

inline void throw_if_interrupted() {
  if (is_interrupted()) throw Interrupted();
}

}  // namespace clew
