#include "tests/unit/sharded/algorithms.hpp"
#include "tests/unit/sharded/layouts.hpp"

namespace clew::test {
namespace {

using sharded::lay_out;
using sharded::lay_out_evenly;

CLEW_PLACES_TEST(test_copies, "an array is copied between any two layouts") {
  const sharded::PlaceGroup backwards(places.rbegin(), places.rend());
  for (const Layout& layout : layouts_on(places)) {
    const Values values = values_for(layout);
    const Array from = array_of(layout, values);
    const Array between = Array::allocate_contiguous(lay_out_evenly(backwards, values.size()));
    const Array to = Array::allocate(lay_out_evenly({places[1], places[0], places[2]}, values.size()));
    copy_between(from, between);
    fill_with(from, 0);
    copy_between(between, to);
    CHECK((to.to_host() == values));
    CHECK_THROWS_AS(copy_between(from, Array::allocate(lay_out_evenly(places, values.size() + 1))),
                    std::invalid_argument);
  }
}

CLEW_PLACES_TEST(test_slices, "a slice shares its elements, and keeps every place") {
  const Layout layout = lay_out(places, {3, 0, 4, 2});
  for (const bool contiguous : {false, true}) {
    for (size_t first = 0; first <= 9; ++first) {
      Values values{1, 2, 3, 4, 5, 6, 7, 8, 9};
      const Array array = array_of(layout, values, contiguous);
      const size_t count = std::min<size_t>(4, 9 - first);
      const Array slice = array.slice(first, count);
      CHECK(slice.to_host() == Values(values.begin() + first, values.begin() + first + count));
      CHECK(std::ranges::equal(slice.shards(), places, {}, &sharded::Stretch::place));
      if (contiguous) CHECK(slice.contiguous_data() == array.contiguous_data() + first);
      fill_with(slice, 0);
      std::fill_n(values.begin() + first, count, 0);
      CHECK(array.to_host() == values);
      CHECK_THROWS_AS(array.slice(first, 10 - first), std::invalid_argument);
    }
  }
}

CLEW_PLACES_TEST(test_contiguous, "a contiguous array is one range, whose shards keep their sizes") {
  for (const Layout& layout : layouts_on(places)) {
    const Values values = values_for(layout);
    Array array = array_of(layout, values, true);
    for (const auto& shard : array.shards()) CHECK(shard.data() == array.contiguous_data() + shard.offset);
    const Buffer<int64_t> whole(array.shards().front().room.memory(), values.size());
    const Array on_first_place = Array::adopt({{{places.front(), 0, values.size()}, whole}});
    CHECK(summarise(on_first_place).sum == summarise(array).sum);
    CHECK_THROWS_AS(array.resize_shards({0, 0, 0, 0}), std::invalid_argument);
    CHECK_THROWS_AS(on_first_place.contiguous_data(), std::invalid_argument);
  }
}

CLEW_PLACES_TEST(test_adoption, "adopted shards can shrink, and grow back to their room") {
  const Array owner = array_of(lay_out(places, {2, 0, 3, 1}), {1, 2, 3, 4, 5, 6});
  Array adopted = Array::adopt({owner.shards()[2], owner.shards()[0]});
  CHECK(adopted.to_host() == Values{3, 4, 5, 1, 2});
  adopted.resize_shards({1, 1});
  CHECK(adopted.to_host() == Values{3, 1});
  adopted.resize_shards({3, 1});
  CHECK(adopted.to_host() == Values{3, 4, 5, 1});
  CHECK_THROWS_AS(adopted.resize_shards({4, 1}), std::invalid_argument);
  CHECK_THROWS_AS(adopted.resize_shards({1}), std::invalid_argument);
  CHECK_THROWS_AS(lay_out(places, {1, 2}), std::invalid_argument);
}

}  // namespace
}  // namespace clew::test
