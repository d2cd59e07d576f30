#include "matcher/explain.hpp"

#include "matcher/engine/block_program.hpp"
#include "matcher/engine/search.hpp"

namespace clew {
namespace {

using engine::Stop;

/// Keeps the dead end with the most events behind it.
class Witness {
 public:
  Witness(const Program& program, const Trace& trace) : program_(program), trace_(trace) {}

  void took(Address atom, EventId event, uint32_t trail_position) {
    forget_from(trail_position);
    way_.push_back({trail_position, {program_.origins[atom].span, event}});
  }

  void stopped(const Stop& stop) {
    if (program_.code[stop.address].negated) return;
    forget_from(stop.trail_size);
    const Span wanted = program_.origins[stop.address].span;
    const bool as_far = furthest_ && furthest_->taken_count == way_.size();
    if (as_far && furthest_->obstacle == stop.obstacle && furthest_->cursor == stop.at &&
        furthest_->found == stop.found && furthest_->values.empty()) {
      add_alternative(wanted);
    } else if (!furthest_ || furthest_->taken_count < way_.size() ||
               (as_far && !is_atom(stop) && is_atom(*furthest_))) {
      furthest_ = std::make_shared<DeadEnd>(describe(stop));
    }
  }

  void entered_scope(uint32_t depth) {
    while (!before_scopes_.empty() && before_scopes_.back().first >= depth) before_scopes_.pop_back();
    before_scopes_.emplace_back(depth, furthest_);
  }

  /// What went wrong inside a side trip or on a receiver that then matched is not why the chain failed.
  void accepted_scope(uint32_t depth) {
    while (before_scopes_.back().first > depth) before_scopes_.pop_back();
    furthest_ = before_scopes_.back().second;
  }

  std::optional<DeadEnd> furthest() const { return furthest_ ? std::optional(*furthest_) : std::nullopt; }

 private:
  /// Where a loop ends and an assertion then fails, the assertion is the better reason.
  template <class End>
  static bool is_atom(const End& end) {
    return end.obstacle <= Obstacle::EndOfProcess;
  }

  void forget_from(uint32_t trail_position) {
    while (!way_.empty() && way_.back().first >= trail_position) way_.pop_back();
  }

  void add_alternative(Span wanted) {
    constexpr size_t most_alternatives = 8;
    const std::vector<Span>& known = furthest_->wanted;
    const auto same = [&](Span other) { return other.begin == wanted.begin; };
    if (known.size() == most_alternatives || std::any_of(known.begin(), known.end(), same)) return;
    furthest_ = std::make_shared<DeadEnd>(*furthest_);
    furthest_->wanted.push_back(wanted);
  }

  DeadEnd describe(const Stop& stop) const {
    const Instruction& instruction = program_.code[stop.address];
    const Origin& origin = program_.origins[stop.address];
    DeadEnd end{stop.obstacle, way_.size(), {}, {origin.span}, {}, stop.at, stop.found, {}};
    for (size_t i = way_.size() - std::min(way_.size(), DeadEnd::most_recent); i < way_.size(); ++i)
      end.recent.push_back(way_[i].second);
    if (instruction.opcode == Opcode::Take && instruction.argument != no_filter)
      end.filter = program_.filters[instruction.argument].span;
    if (stop.obstacle == Obstacle::Hidden && program_.within &&
        !has_bit(program_.within->events.data(), stop.found.value))
      end.filter = program_.within->span;
    if (!origin.readings) return end;
    for (const Reading& reading : *origin.readings) {
      const unsigned slot = instruction.base + reading.slot;
      std::optional<int64_t> value;
      if ((stop.registers.set >> slot & 1) != 0) value = stop.registers.values[slot];
      if (value && reading.field)
        value = read_field(trace_, program_.vocabulary->view(), *reading.field, {static_cast<EventNumber>(*value)});
      end.values.push_back({reading.span, value, reading.field && reading.field->is_text()});
    }
    return end;
  }

  const Program& program_;
  BlockView trace_;
  std::vector<std::pair<uint32_t, TakenEvent>> way_;
  std::shared_ptr<DeadEnd> furthest_;
  std::vector<std::pair<uint32_t, std::shared_ptr<DeadEnd>>> before_scopes_;
};

engine::Site<CpuExecutor> host_site(const Trace& trace, const Program& chain, const EngineOptions& options) {
  engine::Site site(CpuExecutor(options.threads), trace);
  site.load(chain.vocabulary);
  site.bring({column::links});
  return site;
}

uint64_t progress(const Attempt& attempt) { return attempt.dead_end ? attempt.dead_end->taken_count : 0; }

template <class View>
Attempt watch_search(const Trace& trace, const Program& program, View view, uint64_t steps, EventId start) {
  using engine::Outcome;
  for (uint32_t frames = 2048;; frames *= 32) {
    // A memo of its own, or what other starts found out would hide this one's dead ends. Its pages stay untouched
    // until they are used.
    view.memo.words_per_row = engine::MemoView::row_words(trace.event_count());
    const size_t memo_words = program.memo_rows * view.memo.words_per_row + 1;
    const std::unique_ptr<uint64_t, decltype(&std::free)> memo(
        static_cast<uint64_t*>(std::calloc(memo_words, sizeof(uint64_t))), &std::free);
    if (!memo) throw std::bad_alloc();
    view.memo.words = memo.get();

    const engine::Arena arena = make_arena(CpuExecutor(), program, engine::Purpose::List, 1, frames);
    const engine::Budget budget = engine::Budget::of(steps, 0);
    engine::Ledger ledger{};
    engine::Meter meter(budget, ledger);
    meter.begin_start();
    int64_t registers[max_registers] = {};
    Witness witness(program, trace);
    const Outcome outcome =
        engine::Backtracker<engine::Purpose::List, Witness&, View>(view, arena.first, registers, witness)
            .run(start, meter);
    throw_if_interrupted();
    if (outcome == Outcome::Match) return {start, true, std::nullopt};
    if (outcome != Outcome::OutOfRoom || frames == engine::max_frames) return {start, false, witness.furthest()};
  }
}

}  // namespace

struct Explainer::State {
  State(const Trace& whole, const Program& chain, const EngineOptions& options)
      : trace(whole), program(chain), budget(options.budget.value_or(default_budget)) {}

  const Bitmap& openings() {
    if (opening_bits.empty()) opening_bits = find_openings();
    return opening_bits;
  }

  const Trace& trace;
  const Program& program;
  uint64_t budget;
  std::function<Bitmap()> find_openings;
  Bitmap opening_bits;
  // Either these two, or the third.
  std::optional<engine::Site<CpuExecutor>> site;
  std::optional<engine::Search<CpuExecutor>> search;
  std::vector<engine::BlockFilter> block_filters;
};

Explainer::Explainer(const Trace& trace, const Program& chain, const EngineOptions& options)
    : state_(std::make_unique<State>(trace, chain, options)) {
  auto& search = state_->search.emplace(state_->site.emplace(host_site(trace, chain, options)), chain, options);
  state_->find_openings = [&search] { return search.sets().bits(search.openings()); };
}

Explainer::Explainer(const Trace& trace, const Program& chain, const EngineOptions& options,
                     std::function<Bitmap()> openings)
    : state_(std::make_unique<State>(trace, chain, options)) {
  state_->find_openings = std::move(openings);
  for (const Filter& filter : chain.filters) state_->block_filters.push_back({&chain, &filter});
}

Explainer::~Explainer() = default;

Attempt Explainer::attempt(EventId start) {
  const Trace& trace = state_->trace;
  const Program& program = state_->program;
  if (state_->search) return watch_search(trace, program, state_->search->view_without_memo(), state_->budget, start);
  const engine::BlockProgram view{
      BlockView(trace), program.vocabulary->view(), program.code.data(), state_->block_filters.data(), {}};
  return watch_search(trace, program, view, state_->budget, start);
}

std::optional<Attempt> Explainer::best_attempt() {
  constexpr uint64_t most_effort = 10'000;
  constexpr uint64_t effort_of_a_start = 100;
  std::optional<Attempt> best;
  uint64_t effort = 0;
  const Bitmap& openings = state_->openings();
  for (size_t word = 0; word < openings.size() && effort < most_effort; ++word) {
    for (uint64_t rest = openings[word]; rest != 0 && effort < most_effort; rest &= rest - 1) {
      Attempt next = attempt({static_cast<EventNumber>(64 * word + lowest_one(rest))});
      effort += effort_of_a_start + progress(next);
      if (!best || progress(next) > progress(*best)) best = std::move(next);
    }
  }
  return best;
}

std::optional<Attempt> Explainer::attempt_near(EventId event) {
  constexpr uint32_t furthest_back = 100'000;
  const BlockView trace(state_->trace);
  const auto opening_before = [&](EventId from) -> std::optional<EventId> {
    for (uint32_t back = 0; back <= std::min(state_->trace.outline().predecessor_count(from), furthest_back); ++back) {
      if (has_bit(state_->openings().data(), from.value - back)) return EventId{from.value - back};
    }
    return std::nullopt;
  };
  std::vector<std::optional<EventId>> starts{opening_before(event)};
  if (trace.kind(event) == Kind::Receive &&
      state_->program.any([](const Instruction& step) { return is_follow(step.opcode); })) {
    trace.for_each_other_end(event, [&](EventId source) {
      if (starts.size() == 1) starts.insert(starts.begin(), opening_before(source));
    });
  }
  std::optional<Attempt> best;
  for (const std::optional<EventId> start : starts) {
    if (!start) continue;
    Attempt next = attempt(*start);
    if (!best || (best->matched && !next.matched)) best = std::move(next);
  }
  return best;
}

}  // namespace clew
