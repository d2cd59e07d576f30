#include <set>

#include "store/sharded/sharded_executor.cuh"

namespace clew::sharded {
namespace {

PlaceGroup places_of(const GpuChoice& choice) {
  if (choice.devices.empty()) return {gpu_place(current_device())};
  require_devices(choice.devices);
  PlaceGroup places;
  for (const DeviceId device : choice.devices) places.push_back(gpu_place(device));
  return places;
}

}  // namespace

ShardedExecutor::ShardedExecutor(const GpuChoice& choice, Use use) : ShardedExecutor(places_of(choice), choice, use) {}

ShardedExecutor::ShardedExecutor(PlaceGroup places, const GpuChoice& choice, Use use)
    : CudaExecutor(GpuPlace::of(*places.front()).executor),
      places_(std::move(places)),
      room_(std::make_shared<GpuRoom>(places_, choice.memory_cap, choice.reserve)),
      column_use_(choice.columns_may_spill ? Use::Column : Use::OnlyGpu) {
  std::set<DeviceId> counted;
  for (const PlaceRef& place : places_) {
    const GpuPlace& gpu = GpuPlace::of(*place);
    if (counted.insert(gpu.device).second) worker_count_ += gpu.executor.worker_count();
  }
  allocate_for(use);
}

ShardedExecutor ShardedExecutor::for_columns() const {
  ShardedExecutor other = *this;
  other.allocate_for(column_use_);
  return other;
}

void ShardedExecutor::allocate_for(Use use) {
  allocate_with([room = room_, use](size_t size, Updates updates) {
    return room->allocate(size, updates == Updates::Atomic ? Use::OnlyGpu : use);
  });
}

std::vector<Stretch> ShardedExecutor::fork(size_t size) const {
  for (const PlaceRef& place : places_) place->follow(*places_.front());
  return lay_out_evenly(places_, size);
}

void ShardedExecutor::join() const {
  for (const PlaceRef& place : places_) places_.front()->follow(*place);
}

}  // namespace clew::sharded
