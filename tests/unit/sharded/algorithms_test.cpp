// The sharded algorithms against the standard library's. Comparisons are in brackets, for the arrays are too long to
// print.

#include "tests/unit/sharded/algorithms.hpp"

#include <numeric>

#include "tests/unit/sharded/layouts.hpp"

namespace clew::test {
namespace {

/// `ours(array)` must leave what `theirs(values)` does.
template <class Ours, class Theirs>
void compare_in_place(const sharded::PlaceGroup& places, Ours ours, Theirs theirs) {
  for (const Layout& layout : layouts_on(places)) {
    for (const bool contiguous : {false, true}) {
      Values values = values_for(layout);
      CAPTURE(values.size(), contiguous);
      const Array array = array_of(layout, values, contiguous);
      ours(array);
      theirs(values);
      CHECK((array.to_host() == values));
    }
  }
}

CLEW_PLACES_TEST(test_elementwise, "elementwise algorithms know each element's index") {
  compare_in_place(
      places, [](const Array& array) { fill_with(array, -7); }, [](Values& values) { std::ranges::fill(values, -7); });
  compare_in_place(
      places, [](const Array& array) { count_from(array, 5, -3); },
      [](Values& values) { std::ranges::generate(values, [next = int64_t{8}]() mutable { return next -= 3; }); });
  compare_in_place(places, square_indexes, [](Values& values) {
    for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<int64_t>(i * i);
  });
}

CLEW_PLACES_TEST(test_transform, "transform is ordered with the work on other streams") {
  const sharded::PlaceGroup others{places[2], places[3], places[0], places[1]};
  const auto add_indexes = [&](const Array& array) {
    std::vector<size_t> sizes;
    for (const sharded::Stretch& part : array.layout()) sizes.push_back(part.size);
    const Array indexes = Array::allocate(lay_out(others, sizes));
    count_from(indexes, 0, 1);
    negate_into(indexes, indexes);
    subtract_into(array, indexes, array);
    fill_with(indexes, 99);
  };
  compare_in_place(places, add_indexes, [](Values& values) {
    for (size_t i = 0; i < values.size(); ++i) values[i] += static_cast<int64_t>(i);
  });
  const Array first = Array::allocate(sharded::lay_out(places, {1, 2, 0, 0}));
  CHECK_THROWS_AS(negate_into(first, Array::allocate(sharded::lay_out(places, {2, 1, 0, 0}))), std::invalid_argument);
}

CLEW_PLACES_TEST(test_scans, "scans and differences carry across shards") {
  compare_in_place(places, add_up_inclusively,
                   [](Values& all) { std::partial_sum(all.begin(), all.end(), all.begin()); });
  compare_in_place(
      places, [](const Array& array) { add_up_exclusively(array, 100); },
      [](Values& all) { std::exclusive_scan(all.begin(), all.end(), all.begin(), int64_t{100}); });
  compare_in_place(places, fill_zeros_from_left,
                   [](Values& all) { std::partial_sum(all.begin(), all.end(), all.begin(), LastNotZero()); });
  compare_in_place(places, take_differences,
                   [](Values& all) { std::adjacent_difference(all.begin(), all.end(), all.begin()); });
}

CLEW_PLACES_TEST(test_reductions, "reductions, counts and histograms take in every shard") {
  for (const Layout& layout : layouts_on(places)) {
    const Values values = values_for(layout);
    const Array array = array_of(layout, values, values.size() % 2 == 1);
    CAPTURE(values.size());
    const Summary summary = summarise(array);
    CHECK(summary.sum == std::accumulate(values.begin(), values.end(), int64_t{0}));
    CHECK(summary.least == (values.empty() ? INT64_MAX : std::ranges::min(values)));
    CHECK(summary.greatest == (values.empty() ? INT64_MIN : std::ranges::max(values)));
    CHECK(summary.threes == static_cast<uint64_t>(std::ranges::count(values, 3)));
    CHECK(summary.odd == static_cast<uint64_t>(std::ranges::count_if(values, IsOdd())));

    std::vector<uint64_t> counts(7);
    for (const int64_t value : values) {
      if (value >= -10 && value < 15) ++counts[(value + 10) * 7 / 25];
    }
    CHECK(count_in_bins(array, 7, -10, 15) == counts);
    const auto negative = static_cast<uint64_t>(std::ranges::count_if(values, [](int64_t value) { return value < 0; }));
    CHECK(count_in_bins(array, 2, -INT64_MAX, INT64_MAX) == std::vector<uint64_t>{negative, values.size() - negative});
    CHECK_THROWS_AS(count_in_bins(array, 0, 0, 1), std::invalid_argument);
    CHECK_THROWS_AS(count_in_bins(array, 1, 4, 4), std::invalid_argument);
  }
}

CLEW_PLACES_TEST(test_compaction, "copy_if and unique shrink the shards, also where a run spans them") {
  for (const Layout& layout : layouts_on(places)) {
    const Values varied = values_for(layout);
    for (Values values : {varied, Values(varied.size(), 2), Values(varied.size(), 5)}) {
      CAPTURE(values.size());
      Array array = array_of(layout, values);
      keep_odd(array);
      Values odd;
      std::ranges::copy_if(values, std::back_inserter(odd), IsOdd());
      CHECK((array.to_host() == odd));

      array = array_of(layout, values);
      keep_unique(array);
      values.erase(std::unique(values.begin(), values.end()), values.end());
      CHECK((array.to_host() == values));
    }
    Array contiguous = array_of(layout, varied, true);
    CHECK_THROWS_AS(keep_odd(contiguous), std::invalid_argument);
    CHECK_THROWS_AS(keep_unique(contiguous), std::invalid_argument);
    CHECK((contiguous.to_host() == varied));
  }
}

}  // namespace
}  // namespace clew::test
