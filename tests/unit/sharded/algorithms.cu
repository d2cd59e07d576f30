#include "store/sharded/compact.hpp"
#include "store/sharded/elementwise.hpp"
#include "store/sharded/reduce.hpp"
#include "store/sharded/scan.hpp"
#include "tests/unit/sharded/algorithms.hpp"

namespace clew::test {

void fill_with(const Array& array, int64_t value) { sharded::fill(array, value); }
void count_from(const Array& array, int64_t first, int64_t stride) { sharded::sequence(array, first, stride); }

void square_indexes(const Array& array) {
  sharded::tabulate(array, [] CLEW_HD(size_t index) { return static_cast<int64_t>(index * index); });
}

void negate_into(const Array& in, const Array& out) { sharded::transform(in, out, std::negate<int64_t>()); }

void subtract_into(const Array& first, const Array& second, const Array& out) {
  sharded::transform(first, second, out, std::minus<int64_t>());
}

Summary summarise(const Array& array) {
  return {sharded::sum(array), sharded::min(array), sharded::max(array), sharded::count(array, 3),
          sharded::count_if(array, IsOdd())};
}

std::vector<uint64_t> count_in_bins(const Array& array, int bins, int64_t lower, int64_t upper) {
  return sharded::histogram_even(array, bins, lower, upper);
}

void add_up_inclusively(const Array& array) { sharded::inclusive_scan(array, std::plus<int64_t>()); }
void add_up_exclusively(const Array& array, int64_t first) {
  sharded::exclusive_scan(array, first, std::plus<int64_t>());
}
void fill_zeros_from_left(const Array& array) { sharded::inclusive_scan(array, LastNotZero()); }
void take_differences(const Array& array) { sharded::adjacent_difference(array, std::minus<int64_t>()); }

void keep_odd(Array& array) { sharded::copy_if(array, IsOdd()); }
void keep_unique(Array& array) { sharded::unique(array); }

}  // namespace clew::test
