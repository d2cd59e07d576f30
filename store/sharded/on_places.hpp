// Runs a step on each place of an array. In a build with CUDA, nvcc must compile whatever includes this, and the
// algorithms' functions must be `CLEW_HD`.
#pragma once

#include "store/sharded/local_host.hpp"
#include "store/sharded/sharded_array.hpp"

#ifdef CLEW_CUDA
#include "store/sharded/gpu_place.cuh"
#include "store/sharded/local_gpu.cuh"
#endif

namespace clew::sharded {

/// Calls `work` with the place's executor.
template <class Work>
void on_place(const Place& place, Work work) {
#ifdef CLEW_CUDA
  if (const std::optional<GpuStream> stream = place.stream()) {
    const DeviceScope scope(stream->device);
    return work(GpuPlace::of(place).executor);
  }
#endif
  work(static_cast<const HostPlace&>(place).executor);
}

/// Calls `step(i)` on the stretch's place, for each i below its size.
template <class Step>
void for_each_in(const Stretch& stretch, Step step) {
  if (stretch.size != 0) on_place(*stretch.place, [&](const auto& executor) { executor.for_each(stretch.size, step); });
}

/// Calls `work(executor, part, results)` for each part that is not empty, which writes `width` results. Returns those
/// of all parts, with `of_empty` for the others. It waits only once all have begun.
template <class Result, class Part, class Work>
std::vector<Result> ask_each(const std::vector<Part>& parts, size_t width, Result of_empty, Work work) {
  std::vector<Buffer<Result>> answers(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].size == 0) continue;
    answers[i] = parts[i].place->template allocate<Result>(width);
    on_place(*parts[i].place, [&](const auto& executor) { work(executor, parts[i], answers[i].data()); });
  }
  std::vector<Result> all(parts.size() * width, of_empty);
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i].place->copy(all.data() + i * width, answers[i].data(), answers[i].size());
    parts[i].place->wait();
  }
  return all;
}

}  // namespace clew::sharded
