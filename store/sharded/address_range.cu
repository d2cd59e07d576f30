#include <cuda.h>

#include <set>

#include "store/base/error.hpp"
#include "store/sharded/address_range.hpp"
#include "store/sharded/gpu_place.cuh"

namespace clew::sharded {
namespace {

/// Through the runtime, so that the program starts where there is no driver.
template <class Function>
Function* driver_function(const char* name) {
  Function* function = nullptr;
  check_cuda(
      cudaGetDriverEntryPointByVersion(name, reinterpret_cast<void**>(&function), CUDA_VERSION, cudaEnableDefault));
  if (function == nullptr) throw MachineError(std::string("the NVIDIA driver lacks ") + name);
  return function;
}

#define CLEW_DRIVER(name) driver_function<decltype(name)>(#name)

void check_driver(CUresult status) {
  // The runtime has the driver's numbers for its errors.
  check_cuda(static_cast<cudaError_t>(status));
}

class AddressRange {
 public:
  AddressRange(size_t bytes, size_t page) : bytes_(bytes) {
    check_driver(CLEW_DRIVER(cuMemAddressReserve)(&first_, bytes, page, 0, 0));
  }
  AddressRange(const AddressRange&) = delete;
  AddressRange& operator=(const AddressRange&) = delete;
  ~AddressRange() {
    if (mapped_ != 0) unmap_(first_, mapped_);
    free_(first_, bytes_);
  }

  std::byte* data() const { return reinterpret_cast<std::byte*>(first_); }  // NOLINT(performance-no-int-to-ptr)

  /// Backs the next bytes with new memory.
  void append(size_t bytes, const CUmemAllocationProp& home, const std::set<DeviceId>& readers) {
    CUmemGenericAllocationHandle memory = 0;
    const CUresult created = CLEW_DRIVER(cuMemCreate)(&memory, bytes, &home, 0);
    const bool on_host = home.location.type != CU_MEM_LOCATION_TYPE_DEVICE;
    if (on_host && created == CUDA_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
    check_driver(created);
    const CUresult mapped = CLEW_DRIVER(cuMemMap)(first_ + mapped_, bytes, 0, memory, 0);
    CLEW_DRIVER(cuMemRelease)(memory);  // The mapping keeps it.
    check_driver(mapped);
    mapped_ += bytes;

    std::vector<CUmemAccessDesc> access;
    if (on_host) access.push_back({home.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE});
    for (const DeviceId reader : readers) {
      access.push_back({{CU_MEM_LOCATION_TYPE_DEVICE, reader.value}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE});
    }
    check_driver(CLEW_DRIVER(cuMemSetAccess)(first_ + mapped_ - bytes, bytes, access.data(), access.size()));
  }

 private:
  decltype(&cuMemUnmap) unmap_ = CLEW_DRIVER(cuMemUnmap);
  decltype(&cuMemAddressFree) free_ = CLEW_DRIVER(cuMemAddressFree);
  CUdeviceptr first_ = 0;
  size_t bytes_;
  size_t mapped_ = 0;
};

/// The host's pages are those nearest to `reader`.
CUmemAllocationProp home_of(std::optional<DeviceId> device, DeviceId reader) {
  CUmemAllocationProp home{};
  home.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  if (device) {
    home.location = {CU_MEM_LOCATION_TYPE_DEVICE, device->value};
  } else {
    int node = 0;
    check_cuda(cudaDeviceGetAttribute(&node, cudaDevAttrHostNumaId, reader.value));
    home.location = {CU_MEM_LOCATION_TYPE_HOST_NUMA, std::max(node, 0)};
  }
  return home;
}

/// The owner of each page.
std::vector<std::optional<DeviceId>> deal_pages(const std::vector<Piece>& pieces, size_t page) {
  std::vector<std::optional<DeviceId>> owners;
  size_t end = 0;
  for (const Piece& piece : pieces) {
    if (!piece.device && piece.bytes != 0 && end % page != 0) owners.back().reset();
    end += piece.bytes;
    owners.resize(divide_up(end, page), piece.device);
  }
  return owners;
}

}  // namespace

std::shared_ptr<std::byte> map_pieces(const std::vector<Piece>& pieces, const std::vector<DeviceId>& readers) {
  const DeviceScope scope(readers.front());
  size_t page = 1;
  for (const Piece& piece : pieces) {
    const CUmemAllocationProp home = home_of(piece.device, readers.front());
    size_t least = 0;
    check_driver(CLEW_DRIVER(cuMemGetAllocationGranularity)(&least, &home, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    page = std::max(page, least);
  }
  const std::vector<std::optional<DeviceId>> owners = deal_pages(pieces, page);
  const auto range = std::make_shared<AddressRange>(owners.size() * page, page);
  for (auto first = owners.begin(); first != owners.end();) {
    const auto end = std::find_if(first, owners.end(), [&](const auto& owner) { return owner != *first; });
    range->append((end - first) * page, home_of(*first, readers.front()), {readers.begin(), readers.end()});
    first = end;
  }
  return {range, range->data()};
}

}  // namespace clew::sharded
