#pragma once

#include <catch2/catch.hpp>

#include "tests/support/gpu.hpp"
#include "tests/unit/sharded/algorithms.hpp"

namespace clew::test {

using Layout = std::vector<sharded::Stretch>;
using Values = std::vector<int64_t>;

/// Four places each.
sharded::PlaceGroup host_places();
sharded::PlaceGroup gpu_places();
sharded::PlaceGroup mixed_places();

/// With empty shards at the ends and between, shards of one element, and shards of several pages.
std::vector<Layout> layouts_on(const sharded::PlaceGroup& places);
/// Small numbers in runs, many of which straddle a boundary.
Values values_for(const Layout& layout);
Array array_of(const Layout& layout, const Values& values, bool contiguous = false);

}  // namespace clew::test

/// Two cases with one body, which has the `places`: on the host, and on a GPU with and without the host.
#define CLEW_PLACES_TEST(name, sentence)                       \
  void name(const clew::sharded::PlaceGroup& places);          \
  TEST_CASE("on the host, " sentence) { name(host_places()); } \
  TEST_CASE("on a GPU, " sentence, "[gpu]") {                  \
    require_gpu();                                             \
    name(gpu_places());                                        \
    name(mixed_places());                                      \
  }                                                            \
  void name(const clew::sharded::PlaceGroup& places)
