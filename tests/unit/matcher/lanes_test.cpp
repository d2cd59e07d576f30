#include "matcher/engine/lanes.hpp"

#include <catch2/catch.hpp>
#include <random>

namespace clew::engine {

TEST_CASE("bits go into lanes and back, with and without vector instructions") {
  const LaneMoves& moves = GENERATE(true, false) ? LaneMoves::portable() : LaneMoves::quickest();
  const unsigned percent = GENERATE(0, 3, 50, 97, 100);
  std::minstd_rand random(percent + 1);
  std::vector<uint64_t> words(300);
  for (size_t bit = 0; bit < 64 * words.size(); ++bit)
    words[bit / 64] |= uint64_t{random() % 100 < percent} << bit % 64;

  constexpr uint32_t first = 6400;
  Lanes lanes;
  const size_t taken = moves.fill(lanes, words, first);
  REQUIRE((taken == words.size() || lanes.size + 64 > lane_count));

  Flags stays{};
  std::vector<EventNumber> events;
  std::vector<uint32_t> origins;
  std::vector<uint64_t> kept_bits(taken);
  uint32_t lane = 0;
  for (uint32_t bit = 0; bit < 64 * taken; ++bit) {
    if (!has_bit(words.data(), bit)) continue;
    stays[lane] = random() % 3 != 0;
    if (stays[lane]) {
      events.push_back(first + bit);
      origins.push_back(lane);
      kept_bits[bit / 64] |= uint64_t{1} << bit % 64;
    }
    ++lane;
  }
  REQUIRE(lanes.size == lane);

  moves.keep(lanes, stays);
  CHECK(std::vector(lanes.event.data(), lanes.event.data() + lanes.size) == events);
  CHECK(std::vector(lanes.origin.data(), lanes.origin.data() + lanes.size) == origins);
  words.resize(taken);
  moves.put_back(words, stays, words.data());
  CHECK(words == kept_bits);
}

}  // namespace clew::engine
