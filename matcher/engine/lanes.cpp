#include "matcher/engine/lanes.hpp"

#if defined(__x86_64__) && !defined(CLEW_WIDE)
#define CLEW_VECTOR_MOVES
#include <immintrin.h>
#endif

namespace clew::engine {
namespace {

size_t fill_one_by_one(Lanes& lanes, std::span<const uint64_t> words, EventNumber first) {
  uint32_t size = 0;
  size_t word = 0;
  for (; word < words.size() && size + 64 <= lane_count; ++word, first += 64) {
    for (uint64_t rest = words[word]; rest != 0; rest &= rest - 1, ++size) {
      lanes.event[size] = first + lowest_one(rest);
      lanes.origin[size] = size;
    }
  }
  lanes.size = size;
  return word;
}

/// Goes on from position `next`, with `kept` lanes in place.
void keep_rest(Lanes& lanes, const Flags& stays, size_t next, size_t kept) {
  for (const size_t end = lanes.size; next < end; ++next) {
    lanes.event[kept] = lanes.event[next];
    lanes.origin[kept] = lanes.origin[next];
    kept += stays[next] ? 1 : 0;
  }
  lanes.size = kept;
}

void keep_one_by_one(Lanes& lanes, const Flags& stays) { keep_rest(lanes, stays, 0, 0); }

void put_back_one_by_one(std::span<const uint64_t> words, const Flags& wanted, uint64_t* kept) {
  size_t lane = 0;
  for (uint64_t rest : words) {
    uint64_t bits = 0;
    for (; rest != 0; rest &= rest - 1) bits |= uint64_t{wanted[lane++]} << lowest_one(rest);
    *kept++ = bits;
  }
}

#ifdef CLEW_VECTOR_MOVES
/// For each byte, the positions of its set bits.
alignas(32) constexpr auto set_positions = [] {
  std::array<std::array<uint32_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned bit = 0, count = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table[byte][count++] = bit;
    }
  }
  return table;
}();

CLEW_AVX2 __m256i load(const auto* values) { return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(values)); }
CLEW_AVX2 void store(uint32_t* values, __m256i eight) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(values), eight);
}
CLEW_AVX2 uint32_t bits_of_32(const bool* flags) { return _mm256_movemask_epi8(_mm256_slli_epi16(load(flags), 7)); }

CLEW_AVX2 size_t fill_by_eights(Lanes& lanes, std::span<const uint64_t> words, uint32_t first) {
  size_t size = 0;
  size_t word = 0;
  for (; word < words.size() && size + 64 <= lane_count; ++word, first += 64) {
    const uint64_t bits = words[word];
    if (bits == 0) continue;
    for (unsigned shift = 0; shift < 64; shift += 8) {
      const uint8_t byte = bits >> shift;
      const __m256i base = _mm256_set1_epi32(static_cast<int>(first + shift));
      store(lanes.event.data() + size, _mm256_or_si256(base, load(set_positions[byte].data())));
      size += count_ones(byte);
    }
  }
  for (uint32_t i = 0; i < lane_count; ++i) lanes.origin[i] = i;
  lanes.size = size;
  return word;
}

CLEW_AVX2 void keep_by_eights(Lanes& lanes, const Flags& stays) {
  size_t next = 0;
  size_t kept = 0;
  for (const size_t end = lanes.size; next + 8 <= end; next += 8) {
    const __m128i flags = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(stays.data() + next));
    const uint8_t byte = _mm_movemask_epi8(_mm_slli_epi16(flags, 7));
    const __m256i positions = load(set_positions[byte].data());
    store(lanes.event.data() + kept, _mm256_permutevar8x32_epi32(load(lanes.event.data() + next), positions));
    store(lanes.origin.data() + kept, _mm256_permutevar8x32_epi32(load(lanes.origin.data() + next), positions));
    kept += count_ones(byte);
  }
  keep_rest(lanes, stays, next, kept);
}

CLEW_AVX2 void put_back_by_words(std::span<const uint64_t> words, const Flags& wanted, uint64_t* kept) {
  size_t lane = 0;
  for (const uint64_t word : words) {
    const uint64_t flags = bits_of_32(wanted.data() + lane) | uint64_t{bits_of_32(wanted.data() + lane + 32)} << 32;
    *kept++ = _pdep_u64(flags, word);
    lane += count_ones(word);
  }
}
#endif

}  // namespace

const LaneMoves& LaneMoves::portable() {
  static constexpr LaneMoves moves{fill_one_by_one, keep_one_by_one, put_back_one_by_one};
  return moves;
}

const LaneMoves& LaneMoves::quickest() {
#ifdef CLEW_VECTOR_MOVES
  static constexpr LaneMoves moves{fill_by_eights, keep_by_eights, put_back_by_words};
  if (has_avx2()) return moves;
#endif
  return portable();
}

}  // namespace clew::engine
