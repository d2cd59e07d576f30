// Calls of the sharded algorithms, so that Catch2 stays out of nvcc.
#pragma once

#include "store/sharded/sharded_array.hpp"

namespace clew::test {

using Array = sharded::ShardedArray<int64_t>;

/// Associative, and not commutative.
struct LastNotZero {
  CLEW_HD int64_t operator()(int64_t before, int64_t value) const { return value != 0 ? value : before; }
};

struct IsOdd {
  CLEW_HD bool operator()(int64_t value) const { return value % 2 != 0; }
};

struct Summary {
  int64_t sum;
  int64_t least;
  int64_t greatest;
  uint64_t threes;
  uint64_t odd;
};

void fill_with(const Array& array, int64_t value);
void count_from(const Array& array, int64_t first, int64_t stride);
void square_indexes(const Array& array);
void negate_into(const Array& in, const Array& out);
void subtract_into(const Array& first, const Array& second, const Array& out);

Summary summarise(const Array& array);
std::vector<uint64_t> count_in_bins(const Array& array, int bins, int64_t lower, int64_t upper);

void add_up_inclusively(const Array& array);
void add_up_exclusively(const Array& array, int64_t first);
void fill_zeros_from_left(const Array& array);
void take_differences(const Array& array);

void keep_odd(Array& array);
void keep_unique(Array& array);

}  // namespace clew::test
