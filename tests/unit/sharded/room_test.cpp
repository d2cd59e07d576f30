// Where the pages of arrays go, on pretended GPUs.

#include <catch2/catch.hpp>
#include <random>

#include "store/base/error.hpp"
#include "store/sharded/gpu_room.hpp"
#include "store/sharded/sharded_array.hpp"
#include "tests/unit/sharded/pretend_gpus.hpp"

namespace clew::test {
namespace {

using namespace sharded;
using Catch::Contains;
using pretend::bytes_of;
using pretend::mapping_at;

constexpr size_t mib = size_t{1} << 20;

std::shared_ptr<GpuRoom> room_on(const std::vector<int>& gpus, std::optional<uint64_t> cap) {
  PlaceGroup places;
  for (const int gpu : gpus) places.push_back(gpu_place(DeviceId{gpu}));
  return std::make_shared<GpuRoom>(places, cap);
}

TEST_CASE("each GPU has its own stretch of a column, and the host what passes three quarters of the room") {
  const auto room = room_on({1, 0}, 64 * mib);
  const auto fitting = room->allocate(64 * mib, Use::Column);
  CHECK(mapping_at(fitting.get() + 32 * mib - 1).owner == 1);
  CHECK(mapping_at(fitting.get() + 32 * mib).owner == 0);
  const auto spilling = room->allocate(128 * mib, Use::Column);
  std::vector<int> owners;
  for (const size_t at : {0, 15, 16, 63, 64, 79, 80, 127})
    owners.push_back(mapping_at(spilling.get() + at * mib).owner);
  CHECK(owners == std::vector{1, 1, pretend::host, pretend::host, 0, 0, pretend::host, pretend::host});
  for (const auto& [first, mapping] : pretend::mappings())
    CHECK(mapping.readers.count(0) + mapping.readers.count(1) == 2);
  CHECK(room->peaks().on_gpu == 48 * mib);
  CHECK(room->peaks().on_host == 96 * mib);

  CHECK_NOTHROW(room->allocate(32 * mib, Use::OnlyGpu));
  CHECK_THROWS_WITH(room->allocate(34 * mib, Use::OnlyGpu),
                    Contains("--gpu-memory is too small") && Contains("needs 34 MiB, and 32 are left"));
}

TEST_CASE("columns and working arrays leave the reserve to those that must lie on the GPU") {
  const auto [asked, reserved] = GENERATE(table<size_t, size_t>({{0, 8}, {30, 30}, {1'000, 48}}));
  const auto room = std::make_shared<GpuRoom>(PlaceGroup{gpu_place(DeviceId{0})}, 64 * mib, asked * mib);
  const auto column = room->allocate(128 * mib, Use::Column);
  CHECK(room->peaks().on_gpu == (56 - reserved) * mib);
  const auto work = room->allocate(128 * mib, Use::Work);
  CHECK_NOTHROW(room->allocate(reserved * mib, Use::OnlyGpu));
  CHECK_THROWS_AS(room->allocate(reserved * mib + 1, Use::OnlyGpu), LimitError);
}

TEST_CASE("without a cap, the room is what the GPU has free") {
  const auto room = room_on({0}, std::nullopt);
  const auto column = room->allocate(20'480 * mib, Use::Column);
  CHECK(bytes_of(0) == 12'288 * mib);
  CHECK(bytes_of(pretend::host) == 8'192 * mib);
  CHECK_THROWS_WITH(room->allocate(5'000 * mib, Use::OnlyGpu), Contains("the GPU's memory is too small"));
}

TEST_CASE("whatever comes and goes, the cap holds, atomic arrays stay on GPUs, and all memory goes back") {
  const std::vector<int> gpus = GENERATE(std::vector{0}, std::vector{0, 0, 0}, std::vector{0, 1}, std::vector{1, 0, 1});
  constexpr size_t cap = 200 * mib;
  size_t refused = 0;
  {
    const auto room = room_on(gpus, cap);
    std::minstd_rand random(gpus.size());
    std::vector<std::shared_ptr<std::byte>> arrays(8);
    for (int step = 0; step < 2'000; ++step) {
      const auto use = static_cast<Use>(random() % 3);
      const size_t bytes = 1 + random() % (use == Use::OnlyGpu ? 12 * mib : size_t{64} << random() % 23);
      std::shared_ptr<std::byte>& array = arrays[random() % arrays.size()] = nullptr;
      try {
        array = room->allocate(bytes, use);
      } catch (const LimitError&) {
        REQUIRE(use == Use::OnlyGpu);
        ++refused;
        continue;
      }
      for (size_t at = (bytes - 1) % mib; at < bytes; at += mib) {
        const int owner = mapping_at(array.get() + at).owner;
        if (use == Use::OnlyGpu) REQUIRE(owner != pretend::host);
      }
      REQUIRE(std::max(bytes_of(0), bytes_of(1)) <= cap);
      REQUIRE(bytes_of(pretend::host) <= 20 * cap);
    }
    CHECK(room->peaks().on_host > 0);
  }
  CHECK(refused < 40);
  CHECK(pretend::mappings().empty());
}

TEST_CASE("in a contiguous array, a page that the host shares with a GPU is the host's") {
  const PlaceGroup places{gpu_place(DeviceId{0}), host_place(), gpu_place(DeviceId{1}), gpu_place(DeviceId{0})};
  const auto array =
      ShardedArray<std::byte>::allocate_contiguous(lay_out(places, {5 * mib, 2 * mib, 4 * mib, 3 * mib}));
  std::vector<int> owners;
  for (size_t at = 0; at < 14; at += 2) owners.push_back(mapping_at(array.contiguous_data() + at * mib).owner);
  CHECK(owners == std::vector{0, 0, pretend::host, pretend::host, 1, 1, 0});
  CHECK(mapping_at(array.shards()[1].data()).readers == std::set{pretend::host, 0, 1});
}

TEST_CASE("GPUs that do not exist, or are not joined, are refused") {
  CHECK_NOTHROW(require_devices({{1}, {0}, {1}}));
  CHECK_THROWS_WITH(require_devices({{0}, {3}}), Contains("there is no GPU 3; this machine has 3"));
  CHECK_THROWS_WITH(require_devices({{0}, {2}}), Contains("GPU 0 cannot update the memory of GPU 2"));
}

}  // namespace
}  // namespace clew::test
