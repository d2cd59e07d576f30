// The members of Explorer that are about matches.

#include <fmt/format.h>

#include "cli/repl/explorer.hpp"
#include "cli/report/attempt_text.hpp"
#include "cli/report/diagram.hpp"
#include "cli/report/match_lines.hpp"
#include "cli/report/terminal.hpp"
#include "store/base/cpu_executor.hpp"

namespace clew::cli::repl {

void Explorer::forget_matches() {
  found_.reset();
  current_.reset();
}

void Explorer::find(std::shared_ptr<const Program> chain) {
  constexpr uint64_t listed_at_first = 5;
  const Bitmap starts = query_.engine().start_bits(*chain);
  found_ = {std::move(chain), starts, count_bits(CpuExecutor(), starts)};
  const Palette palette(stdout);
  fmt::print("{}\n", palette.bold(counted(found_->count, "match", "matches")));
  if (found_->count == 0) return fmt::print("{}\n", palette.dim("  'why' shows how far the chain gets"));
  const std::vector<Match> matches = list_next(listed_at_first);
  fmt::print("\n{}", diagram_text(trace_, matches.front().start, matches.front().events));
  current_ = matches.front().start;
}

void Explorer::list_more(uint64_t count) {
  constexpr uint64_t most_at_once = 100'000;
  if (count > most_at_once) {
    throw InputError(fmt::format("'more' lists at most {}; 'clew match' lists all", grouped(most_at_once)));
  }
  if (found().listed == found().count) return fmt::print("no more matches\n");
  list_next(count);
}

std::vector<Explorer::Match> Explorer::list_next(uint64_t count) {
  std::vector<Match> matches = found_matches(found_->listed, count);
  const Palette palette(stdout);
  for (const Match& match : matches) {
    fmt::print("{}  {}\n", palette.dim(fmt::format("{:>3}", ++found_->listed)),
               match_text(trace_, match.start, match.events));
  }
  if (const uint64_t rest = found_->count - found_->listed; rest != 0) {
    fmt::print("{}\n",
               palette.dim(fmt::format("     and {} more; 'more' goes on, and 'draw N' draws one", grouped(rest))));
  }
  return matches;
}

void Explorer::draw_match(uint64_t number) {
  if (number > found().count) {
    throw InputError(fmt::format("there is no match {}: the chain has {}", number, grouped(found().count)));
  }
  const std::vector<Match> matches = found_matches(number - 1, 1);
  fmt::print("{}", diagram_text(trace_, matches.front().start, matches.front().events));
  current_ = matches.front().start;
}

void Explorer::explain(const Program& chain, std::optional<EventId> event) {
  const auto place = [&](EventId id) { return place_text(trace_.outline(), id); };
  Explainer explainer(trace_, chain, query_.options());
  if (!event) {
    const std::optional<Attempt> best = explainer.best_attempt();
    if (!best) return fmt::print("no event fits the chain's first atom\n");
    if (!best->matched) fmt::print("of the first tries, the one from {} gets furthest\n", place(best->start));
    event = best->start;
  }
  current_ = event;
  // The engine decides, because it says so if it gives up.
  if (count_bits(CpuExecutor(), query_.engine().covered_from(chain, bits_of({*event}))) != 0) {
    const std::vector<Match> matches = matches_from(chain, {*event});
    return fmt::print("the chain matches from {}\n{}", place(*event),
                      diagram_text(trace_, *event, matches.front().events));
  }
  const Attempt attempt = explainer.attempt(*event);
  fmt::print("the chain does not match from {}\n{}", place(*event),
             indented(attempt_text(trace_, query_.source(), attempt, {}), "  "));
  if (!attempt.dead_end || attempt.dead_end->taken_count != 0) return;
  if (const std::optional<Attempt> near = explainer.attempt_near(*event); near && near->start != *event) {
    fmt::print("the nearest try before it, from {}, {}\n", place(near->start), near->matched ? "matches" : "fails");
  }
}

Explorer::Found& Explorer::found() {
  if (!found_) throw InputError("there are no matches yet; type a chain, such as W @ R");
  return *found_;
}

std::vector<Explorer::Match> Explorer::found_matches(uint64_t first, uint64_t count) {
  const Bitmap& bits = found_->starts;
  size_t word = 0;
  for (; count_ones(bits[word]) <= first; ++word) first -= count_ones(bits[word]);
  std::vector<EventId> starts;
  for (; word < bits.size() && starts.size() < count; ++word) {
    for (uint64_t rest = bits[word]; rest != 0 && starts.size() < count; rest &= rest - 1) {
      if (first == 0) starts.push_back({static_cast<EventNumber>(64 * word + lowest_one(rest))});
      if (first != 0) --first;
    }
  }
  return matches_from(*found_->chain, starts);
}

std::vector<Explorer::Match> Explorer::matches_from(const Program& chain, const std::vector<EventId>& starts) const {
  std::vector<Match> matches;
  query_.engine().list_from(chain, bits_of(starts), starts.size(), [&](const MatchBatch& batch) {
    for (const MatchBatch::Entry& match : batch.matches) {
      matches.push_back({match.start, {batch.events(match).begin(), batch.events(match).end()}});
    }
  });
  return matches;
}

Bitmap Explorer::bits_of(const std::vector<EventId>& events) const {
  const Bitmap bits = CpuExecutor().zeroed<uint64_t>(words_for(trace_.event_count()));
  for (const EventId event : events) set_shared_bit(bits.data(), event.value);
  return bits;
}

}  // namespace clew::cli::repl
