#include "store/base/error.hpp"
#include "store/sharded/address_range.hpp"
#include "store/sharded/place.hpp"

namespace clew::sharded {
namespace {

[[noreturn]] void refuse() { throw MachineError("this program was built without the CUDA Toolkit"); }

}  // namespace

void require_devices(const std::vector<DeviceId>& /*devices*/) { refuse(); }
PlaceRef gpu_place(DeviceId /*device*/) { refuse(); }
PlaceRef gpu_place(GpuStream /*borrowed*/) { refuse(); }
std::shared_ptr<std::byte> map_pieces(const std::vector<Piece>& /*pieces*/, const std::vector<DeviceId>& /*readers*/) {
  refuse();
}

}  // namespace clew::sharded
