#include "store/base/error.hpp"
#include "store/sharded/gpu_place.cuh"
#include "store/sharded/gpu_room.hpp"

namespace clew::sharded {
namespace {

/// Few sizes, so that spare blocks are found again.
size_t size_class(size_t bytes) {
  const size_t unit = std::max(usual_page_bytes, std::bit_floor(bytes) / 32);
  return divide_up(bytes, unit) * unit;
}

}  // namespace

GpuRoom::GpuRoom(PlaceGroup places, std::optional<uint64_t> cap, uint64_t reserve) : places_(std::move(places)) {
  for (const PlaceRef& place : places_) ++gpus_[GpuPlace::of(*place).device].places;
  for (auto& [device, gpu] : gpus_) {
    const DeviceScope scope(device);
    size_t total = 0;
    check_cuda(cudaMemGetInfo(&gpu.room, &total));
    // The driver needs some for the kernels' code and stacks, and the pool leaves gaps.
    gpu.room -= std::min(gpu.room / 2, size_t{1} << 30);
    capped_ |= cap && *cap < gpu.room;
    gpu.room = std::min<size_t>(gpu.room, cap.value_or(gpu.room));
    gpu.reserve = std::clamp<size_t>(reserve / gpus_.size(), gpu.room / 8, gpu.room / 4 * 3);
    if (device == first().device) continue;
    const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, device.value}, cudaMemAccessFlagsProtReadWrite};
    check_cuda(cudaMemPoolSetAccess(first().executor.pool(), &access, 1));
  }
}

GpuRoom::~GpuRoom() {
  if (!spares_.empty()) cudaStreamSynchronize(first().executor.stream());
}

std::shared_ptr<std::byte> GpuRoom::allocate(size_t bytes, Use use) {
  const bool undivided = places_.size() == 1 || bytes < places_.size() * usual_page_bytes;
  if (undivided && fits_first(bytes, use)) return from_pool(bytes);
  auto spare = std::ranges::find_if(spares_, [&](const Block& block) {
    return block.bytes == size_class(bytes) && (!block.spills || use != Use::OnlyGpu);
  });
  Block block;
  if (spare != spares_.end()) {
    block = std::move(*spare);
    spares_.erase(spare);
  } else {
    if (undivided || free_share(use) * places_.size() < size_class(bytes)) release_spares();
    if (undivided && fits_first(bytes, use)) return from_pool(bytes);
    block = map(size_class(bytes), use);
  }
  return {block.memory.get(),
          [home = shared_from_this(), block](std::byte* /*kept*/) { home->spares_.push_back(block); }};
}

size_t GpuRoom::Gpu::limit_for(Use use) const {
  return room - (use == Use::OnlyGpu ? 0 : reserve) - (use == Use::Column ? room / 8 : 0);
}

const GpuPlace& GpuRoom::first() const { return GpuPlace::of(*places_.front()); }

size_t GpuRoom::free_share(Use use) const {
  size_t share = SIZE_MAX;
  for (const auto& [device, gpu] : gpus_) {
    share = std::min(share, (std::max(gpu.limit_for(use), gpu.used) - gpu.used) / gpu.places);
  }
  return share / usual_page_bytes * usual_page_bytes;
}

bool GpuRoom::fits_first(size_t bytes, Use use) const {
  const Gpu& gpu = gpus_.at(first().device);
  return gpu.used + bytes <= gpu.limit_for(use);
}

std::shared_ptr<std::byte> GpuRoom::from_pool(size_t bytes) {
  const std::shared_ptr<std::byte> memory = first().allocate_bytes(bytes);
  const std::vector<Piece> pieces{{first().device, bytes}};
  account(pieces, true);
  return {memory.get(), [home = shared_from_this(), memory, pieces](std::byte*) { home->account(pieces, false); }};
}

GpuRoom::Block GpuRoom::map(size_t bytes, Use use) {
  Block block{{}, {}, bytes};
  std::vector<DeviceId> readers;
  const size_t share = free_share(use);
  for (const Stretch& pages : lay_out_evenly(places_, bytes / usual_page_bytes)) {
    const size_t own = pages.size * usual_page_bytes;
    block.pieces.push_back({readers.emplace_back(GpuPlace::of(*pages.place).device), std::min(own, share)});
    if (own > share) block.pieces.push_back({std::nullopt, own - share});
    block.spills |= own > share;
  }
  if (block.spills && use == Use::OnlyGpu) refuse(bytes, share * places_.size());
  first().wait();
  check_cuda(cudaMemPoolTrimTo(first().executor.pool(), 0));
  block.memory = map_pieces(block.pieces, readers);
  account(block.pieces, true);
  return block;
}

void GpuRoom::release_spares() {
  if (spares_.empty()) return;
  first().wait();
  for (const Block& block : spares_) account(block.pieces, false);
  spares_.clear();
}

void GpuRoom::account(const std::vector<Piece>& pieces, bool taken) {
  for (const Piece& piece : pieces) {
    size_t& used = piece.device ? gpus_.at(*piece.device).used : on_host_;
    used = taken ? used + piece.bytes : used - piece.bytes;
    uint64_t& peak = piece.device ? peaks_.on_gpu : peaks_.on_host;
    peak = std::max<uint64_t>(peak, used);
  }
}

void GpuRoom::refuse(size_t bytes, size_t free) const {
  if (!capped_) throw_gpu_is_full();
  throw LimitError("--gpu-memory is too small: an array that must lie on the GPU needs " + std::to_string(bytes >> 20) +
                   " MiB, and " + std::to_string(free >> 20) + " are left; raise it, or use --engine cpu");
}

}  // namespace clew::sharded
