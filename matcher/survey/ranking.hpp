// Events grouped by some of their attributes, the largest group first.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "store/trace/trace.hpp"

namespace clew::survey {

inline constexpr size_t most_keys = 6;

/// No sum over a trace overflows it.
using Total = __int128_t;

struct RankingQuestion {
  std::vector<std::string> keys;  ///< Attributes as chains name them, or `kind`.
  std::optional<std::string> summed;
  size_t most_rows = SIZE_MAX;
};

struct Ranking {
  struct Row {
    std::vector<std::variant<int64_t, std::string>> keys;
    uint64_t count;
    Total sum;  ///< Over the events that have the attribute.
  };

  std::vector<Row> rows;  ///< By sum, then by count, then by keys.
  uint64_t group_count = 0;
  uint64_t count = 0;
  Total sum = 0;
  bool has_terms = false;  ///< Some event has the summed attribute.
  bool has_negative_sum = false;
};

/// Of the events in `among`, or of all if that is empty. Throws InputError for an attribute that the trace lacks.
Ranking rank_events(const Trace& trace, const RankingQuestion& question, const Bitmap& among);

/// Whether `rank_classes` can answer, from a histogram that an engine makes.
bool classes_answer(const Trace& trace, const RankingQuestion& question);
Ranking rank_classes(const Trace& trace, const RankingQuestion& question, const std::vector<uint64_t>& class_sizes);

}  // namespace clew::survey
