#include "tests/unit/sharded/layouts.hpp"

#include <random>

namespace clew::test {

using namespace sharded;

PlaceGroup host_places() { return {host_place(1), host_place(2), host_place(1), host_place(3)}; }

PlaceGroup gpu_places() {
  const DeviceId first{0};
  return {gpu_place(first), gpu_place(first), gpu_place(first), gpu_place(first)};
}

PlaceGroup mixed_places() { return {gpu_place(DeviceId{0}), host_place(), gpu_place(DeviceId{0}), host_place()}; }

std::vector<Layout> layouts_on(const PlaceGroup& places) {
  const size_t large = places.front()->stream() ? 600'001 : 40'001;
  return {lay_out(places, {0, 0, 0, 0}),         lay_out(places, {0, 0, 1, 0}),        lay_out(places, {1, 1, 1, 1}),
          lay_out(places, {9, 0, 0, 30}),        lay_out(places, {0, 700, 1, 0}),      lay_out_evenly(places, 1001),
          lay_out(places, {large, 3, large, 0}), lay_out(places, {0, large, large, 2})};
}

Values values_for(const Layout& layout) {
  Values values(layout.back().offset + layout.back().size);
  std::minstd_rand random(values.size());
  int64_t value = 3;
  for (int64_t& next : values) next = value = random() % 4 == 0 ? static_cast<int64_t>(random() % 41) - 20 : value;
  return values;
}

Array array_of(const Layout& layout, const Values& values, bool contiguous) {
  Array array = contiguous ? Array::allocate_contiguous(layout) : Array::allocate(layout);
  array.copy_from_host(values);
  return array;
}

}  // namespace clew::test
