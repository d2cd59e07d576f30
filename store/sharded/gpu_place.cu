#include <string>

#include "store/base/error.hpp"
#include "store/sharded/gpu_place.cuh"

namespace clew::sharded {

DeviceId current_device() {
  DeviceId device{};
  check_cuda(cudaGetDevice(&device.value));
  return device;
}

DeviceScope::DeviceScope(DeviceId device) {
  const DeviceId current = current_device();
  if (current == device) return;
  check_cuda(cudaSetDevice(device.value));
  before_ = current;
}

DeviceScope::~DeviceScope() {
  if (before_) cudaSetDevice(before_->value);
}

std::shared_ptr<std::byte> GpuPlace::allocate_bytes(size_t size) const {
  const DeviceScope scope(device);
  return executor.allocate<std::byte>(size).memory();
}

void GpuPlace::copy_bytes(std::byte* to, const std::byte* from, size_t size) const {
  const DeviceScope scope(device);
  executor.copy(to, from, size);
}

void GpuPlace::follow(const Place& other) const {
  if (const std::optional<GpuStream> first = other.stream()) order_streams(*first, {device, executor.stream()});
}

PlaceRef gpu_place(DeviceId device) {
  const DeviceScope scope(device);
  return std::make_shared<GpuPlace>(device, std::nullopt);
}

PlaceRef gpu_place(GpuStream borrowed) {
  const DeviceScope scope(borrowed.device);
  return std::make_shared<GpuPlace>(borrowed.device, borrowed.handle);
}

void order_streams(GpuStream first, GpuStream then) {
  if (first.device == then.device && first.handle == then.handle) return;
  const DeviceScope recording(first.device);
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  const std::shared_ptr<CUevent_st> owner(event, cudaEventDestroy);  // A wait outlasts its event.
  check_cuda(cudaEventRecord(event, first.handle));
  const DeviceScope waiting(then.device);
  check_cuda(cudaStreamWaitEvent(then.handle, event));
}

void wait_for_stream(GpuStream stream) {
  const DeviceScope scope(stream.device);
  check_cuda(cudaStreamSynchronize(stream.handle));
}

void require_devices(const std::vector<DeviceId>& devices) {
  int count = 0;
  check_cuda(cudaGetDeviceCount(&count));
  for (const DeviceId device : devices) {
    if (device.value >= 0 && device.value < count) continue;
    throw InputError("there is no GPU " + std::to_string(device.value) + "; this machine has " + std::to_string(count) +
                     ", numbered from 0");
  }
  for (const DeviceId device : devices) {
    for (const DeviceId other : devices) {
      if (device == other) continue;
      int atomic = 0;
      check_cuda(cudaDeviceGetP2PAttribute(&atomic, cudaDevP2PAttrNativeAtomicSupported, device.value, other.value));
      if (atomic != 0) continue;
      throw MachineError("GPU " + std::to_string(device.value) + " cannot update the memory of GPU " +
                         std::to_string(other.value) + " atomically, as NVLink allows; name only one of them");
    }
  }
}

}  // namespace clew::sharded
