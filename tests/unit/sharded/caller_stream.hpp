#pragma once

#include <functional>

#include "store/sharded/place.hpp"

namespace clew::test {

/// A stream of the caller's, which a test can hold up.
class CallerStream {
 public:
  CallerStream();

  sharded::GpuStream stream() const { return {{0}, stream_.get()}; }
  /// Later work on it waits for `release`. It must launch no kernel for the first time, which would wait as well.
  void hold();
  void release() { released_ = true; }
  /// Captures in a graph what `work` puts on the stream, and launches that so many times.
  void capture_and_launch(const std::function<void()>& work, unsigned times) const;

 private:
  std::shared_ptr<CUstream_st> stream_;
  std::atomic<bool> released_ = false;
};

}  // namespace clew::test
