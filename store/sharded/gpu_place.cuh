#pragma once

#include "store/base/cuda_executor.cuh"
#include "store/sharded/place.hpp"

namespace clew::sharded {

/// While it lasts, the thread launches on this GPU.
class DeviceScope {
 public:
  explicit DeviceScope(DeviceId device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  std::optional<DeviceId> before_;
};

DeviceId current_device();

class GpuPlace final : public Place {
 public:
  /// `own` must be the current GPU.
  GpuPlace(DeviceId own, std::optional<cudaStream_t> borrowed) : device(own), executor(borrowed) {}

  /// `place` must be a GPU's.
  static const GpuPlace& of(const Place& place) { return static_cast<const GpuPlace&>(place); }

  std::optional<GpuStream> stream() const override { return GpuStream{device, executor.stream()}; }
  std::shared_ptr<std::byte> allocate_bytes(size_t size) const override;
  void copy_bytes(std::byte* to, const std::byte* from, size_t size) const override;
  void wait() const override { wait_for_stream({device, executor.stream()}); }
  void follow(const Place& other) const override;

  DeviceId device;
  CudaExecutor executor;
};

}  // namespace clew::sharded
