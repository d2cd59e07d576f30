#include "store/formats/whole_number.hpp"

#include <catch2/catch.hpp>

namespace clew::test {
namespace {

TEST_CASE("whole numbers are read exactly") {
  const auto value = [](std::string_view text) {
    const std::optional<WholeNumber> number = parse_whole_number(text);
    return number ? number->as_signed() : std::nullopt;
  };
  for (const char* text : {"1500", "1500.0", "1.5e3", "1.5E+3", "15000e-1", "+1500"}) CHECK(value(text) == 1500);
  CHECK(value("1700000000123456789.0") == 1'700'000'000'123'456'789);
  CHECK(value("-9223372036854775808") == INT64_MIN);
  CHECK(value("0e999999999") == 0);
  for (const char* text :
       {"", "-", ".", "1.5", "1e-1", "1e", "12x", "+-1", "9223372036854775808", "1e20", "1e999999999"}) {
    CHECK(!value(text));
  }
}

}  // namespace
}  // namespace clew::test
