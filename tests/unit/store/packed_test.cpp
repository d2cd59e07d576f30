#include <catch2/catch.hpp>
#include <functional>
#include <random>

#include "store/base/cpu_executor.hpp"
#include "store/packed/packing.hpp"

namespace clew::test {
namespace {

using ValueAt = std::function<int64_t(size_t row)>;

Column column_of(uint32_t rows, uint32_t width, const ValueAt& value_at) {
  const Column column = Column::allocate(rows, width);
  for (size_t row = 0; row < rows; ++row) column.view().set(row, value_at(row));
  return column;
}

bool same_bytes(const Column& a, const Column& b) { return std::ranges::equal(a.bytes.span(), b.bytes.span()); }

double bits_a_row(const PackedColumn& column) { return 64.0 * column.payload.size() / column.rows; }

/// Checks that it unpacks, whole and block by block.
PackedColumn round_trip(const Column& values, uint32_t rows, const Column& contexts) {
  const CpuExecutor cpu;
  const PackedColumn packed = pack_column(cpu, values.view(), rows, contexts.view());
  REQUIRE(packed.is_well_formed());
  REQUIRE(same_bytes(unpack_column(cpu, packed, contexts.view()).value_or(Column{}), values));
  const uint32_t last = packed.block_count() - 1;
  const size_t first = size_t{last} * block_rows;
  const ColumnView last_contexts{contexts.bytes.data() + first * contexts.width, contexts.width};
  const Column block = unpack_one_block(packed.view(), last, last_contexts).value_or(Column{});
  REQUIRE(std::ranges::equal(block.bytes.span(), values.bytes.span().subspan(first * values.width)));
  return packed;
}

TEST_CASE("columns of every width, length and kind unpack to what was packed") {
  std::mt19937_64 random(1);
  std::vector<int64_t> period(37);
  std::ranges::generate(period, [&] { return static_cast<int64_t>(random()); });
  const auto any = [&] { return static_cast<int64_t>(random()); };
  int64_t walk = 0;
  const std::vector<ValueAt> kinds{
      [](size_t) { return absent; },
      [&](size_t) { return any(); },
      [&](size_t) { return any() >> random() % 64; },
      [&](size_t row) { return static_cast<int64_t>(random() % (2 + row / block_rows * 50)) - 3; },
      [&](size_t) { return random() % 2 == 0 ? INT64_MIN : INT64_MAX; },
      [&](size_t row) { return period[row % period.size()]; },
      [&](size_t row) { return random() % 9 == 0 ? any() : period[row % period.size()]; },
      [&](size_t row) {
        return row % 1000 == 0 ? walk = 0 : walk += static_cast<int64_t>(random() >> (40 + random() % 24));
      },
      [&](size_t row) { return static_cast<int64_t>(row % 5 * 1000 + row / 5 * (row % 5)); },
  };
  for (const Index rows :
       std::vector<Index>{1, 3, 4, 9, block_rows - 1, block_rows, block_rows + 1, 3 * block_rows + 70}) {
    const Column contexts = column_of(rows, 1 + rows % 2, [](size_t row) { return row % 5 + row % 700 / 699 * 64; });
    for (const uint32_t width : {1, 2, 4, 8}) {
      for (size_t kind = 0; kind < kinds.size(); ++kind) {
        CAPTURE(rows, width, kind);
        const Column values = column_of(rows, width, kinds[kind]);
        round_trip(values, rows, contexts);
        round_trip(values, rows, {});
      }
    }
  }
}

TEST_CASE("what a program repeats takes next to no room, and noise no more than it has to") {
  constexpr uint32_t rows = 8 * block_rows;
  std::mt19937_64 random(2);
  const Column contexts = column_of(rows, 1, [&](size_t) { return random() % 7; });
  const auto packed = [&](const ValueAt& value_at) { return round_trip(column_of(rows, 8, value_at), rows, contexts); };

  CHECK(bits_a_row(packed([](size_t row) { return 0x7f00'0000'0000 + row % 19 * row % 19 * 4096; })) < 0.3);
  CHECK(bits_a_row(packed([&](size_t) { return random() % 8; })) < 3.1);

  std::array<int64_t, 7> counters{};
  const PackedColumn counting = packed([&](size_t row) { return counters[contexts.view()[row]] += 1000; });
  CHECK(counting.prediction == Prediction::SameContext);
  CHECK(bits_a_row(counting) < 0.2);

  // Gaps of 1 to 20 bits, evenly: 10.5 bits each, and a length in place of the leading one.
  int64_t time = 0;
  const PackedColumn times =
      packed([&](size_t) { return time += static_cast<int64_t>((random() | 1ULL << 63) >> (44 + random() % 20)); });
  CHECK(times.prediction == Prediction::Previous);
  CHECK(bits_a_row(times) < 14.4);
}

TEST_CASE("a value outside its limit is noticed") {
  const CpuExecutor cpu;
  for (const int64_t odd : {-1, 5}) {
    const Column values = column_of(9000, 1, [&](size_t row) { return row == 8200 ? odd : row % 5; });
    const PackedColumn packed = pack_column(cpu, values.view(), 9000, {});
    CHECK_FALSE(unpack_column(cpu, packed, {}, 5));
    CHECK(unpack_one_block(packed.view(), 1, {}, 5));
    CHECK_FALSE(unpack_one_block(packed.view(), 2, {}, 5));
  }
}

TEST_CASE("Elias-Fano finds every number, dense or sparse") {
  std::mt19937_64 random(3);
  for (const size_t count : {1, 2, 64, 65, 1000}) {
    for (const uint64_t widest_gap : {1ULL, 2ULL, 700ULL, 1ULL << 40}) {
      const Buffer<uint64_t> numbers = host_buffer<uint64_t>(count);
      uint64_t last = 0;
      for (uint64_t& number : numbers.span()) number = last += random() % widest_gap * (random() % 50 == 0 ? 300 : 1);
      const Buffer<uint64_t> words = packed::encode_elias_fano(CpuExecutor(), numbers, last);
      const packed::EliasFanoView view{words.data(), {count, last}};
      for (size_t i = 0; i < count; ++i) REQUIRE(view[i] == numbers[i]);
      CHECK(64 * words.size() <= count * (4 + packed::bit_length(last / count)) + 192);
    }
  }
}

}  // namespace
}  // namespace clew::test
