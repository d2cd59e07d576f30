#pragma once

#include <list>
#include <map>

#include "store/sharded/address_range.hpp"
#include "store/sharded/place.hpp"

namespace clew::sharded {

class GpuPlace;

/// What an array is for. A later one may fill more of a GPU, so that the earlier ones leave it room.
enum class Use : uint8_t {
  Column,   ///< Of a trace. It leaves the reserve, and an eighth of the room.
  Work,     ///< It leaves the reserve.
  OnlyGpu,  ///< All of it must fit. Atomic updates of the host's memory are not safe.
};

/// The memory of a group of GPU places. A large array is one range of addresses, with an equal stretch for each place,
/// and the end of a stretch that does not fit is the host's. Arrays come and go in the order of the first place's work.
class GpuRoom : public std::enable_shared_from_this<GpuRoom> {
 public:
  /// The reserve is raised to an eighth of the room, or cut to three quarters.
  GpuRoom(PlaceGroup places, std::optional<uint64_t> cap, uint64_t reserve = 0);
  GpuRoom(const GpuRoom&) = delete;
  GpuRoom& operator=(const GpuRoom&) = delete;
  ~GpuRoom();

  /// Throws LimitError if there is no room.
  std::shared_ptr<std::byte> allocate(size_t bytes, Use use);

  /// The most that arrays have had at one time, on one GPU and on the host.
  MemoryPeaks peaks() const { return peaks_; }

 private:
  struct Block {
    std::shared_ptr<std::byte> memory;
    std::vector<Piece> pieces;
    size_t bytes = 0;
    bool spills = false;
  };

  const GpuPlace& first() const;
  /// How many more bytes this use may take on each place.
  size_t free_share(Use use) const;
  bool fits_first(size_t bytes, Use use) const;
  std::shared_ptr<std::byte> from_pool(size_t bytes);
  Block map(size_t bytes, Use use);
  void release_spares();
  void account(const std::vector<Piece>& pieces, bool taken);
  [[noreturn]] void refuse(size_t bytes, size_t free) const;

  struct Gpu {
    size_t room = 0;
    size_t reserve = 0;
    size_t used = 0;
    size_t places = 0;

    size_t limit_for(Use use) const;
  };

  PlaceGroup places_;
  bool capped_ = false;
  std::map<DeviceId, Gpu> gpus_;
  size_t on_host_ = 0;
  MemoryPeaks peaks_;
  std::list<Block> spares_;  ///< Mapping takes longer than most chains.
};

}  // namespace clew::sharded
