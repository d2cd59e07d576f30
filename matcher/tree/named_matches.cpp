#include "matcher/tree/named_matches.hpp"

#include "matcher/tree/host_chain.hpp"
#include "matcher/tree/pt_search.hpp"
#include "store/base/cpu_executor.hpp"

namespace clew {
namespace {

using tree::MatchTree;

bool is_same_match(const MatchPlan& a, const MatchPlan& b) {
  const auto text = [](const MatchPlan& plan) {
    return plan.source->text({0, std::max(plan.span.end, plan.narrowing.span.end)});
  };
  return &a == &b || (a.span.begin == b.span.begin && text(a) == text(b));
}

std::vector<EventId> listed(const Bitmap& events) {
  const Buffer<EventNumber> numbers = list_bits(CpuExecutor(), events);
  std::vector<EventId> list(numbers.size());
  for (size_t at = 0; at < list.size(); ++at) list[at] = {numbers[at]};
  return list;
}

void list_all_matches(Engine& engine, const PChainPlan& lone, MatchTree& found) {
  const Program& chain = *found.chains.at(&lone);
  const Bitmap starts = engine.start_bits(chain);
  found.covered = engine.covered_from(chain, starts);
  found.copies = listed(starts);
  found.events = listed(found.covered);
  found.succeeded = !found.copies.empty();
  found.nodes = {{&found.plan->name,
                  &lone,
                  {0},
                  {1},
                  0,
                  static_cast<uint32_t>(found.copies.size()),
                  0,
                  0,
                  0,
                  found.events.size()}};
}

std::shared_ptr<const Program> chain_within(const std::shared_ptr<const Program>& chain,
                                            const std::optional<Within>& within) {
  if (!within) return chain;
  Program result = *chain;
  result.within = within;
  for (Instruction& step : result.code) {
    if (step.opcode == Opcode::Take && step.argument == no_filter) step.argument = result.filters.size();
  }
  result.filters.push_back({within->span, {}, {}});
  return std::make_shared<Program>(std::move(result));
}

MatchTree bare_copy(const MatchTree& of) {
  MatchTree copy;
  copy.plan = of.plan;
  copy.chains = of.chains;
  copy.furthest_tries = of.furthest_tries;
  return copy;
}

}  // namespace

NamedMatches::Entry NamedMatches::find(const std::shared_ptr<const MatchPlan>& plan) {
  MatchTree found;
  found.plan = plan;
  const std::optional<Within> visible = within(plan->narrowing);
  for (const PChainPlan* p_chain : plan->p_chains) found.chains[p_chain] = chain_within(p_chain->chain, visible);
  std::optional<std::vector<tree::Stall>> stalls;
  if (const PChainPlan* const lone = plan->lone_chain()) {
    list_all_matches(engine_, *lone, found);
  } else {
    tree::search_tree(found, options_);
    if (!found.succeeded && !found.broken_order) {
      found = bare_copy(found);
      stalls = tree::search_to_stalls(found, options_);
    }
  }
  return {std::make_shared<MatchTree>(std::move(found)), std::move(stalls)};
}

NamedMatches::Entry& NamedMatches::entry(const std::shared_ptr<const MatchPlan>& plan) {
  Entry& known = entries_[plan->is_named ? plan->name : ""];
  if (known.tree && is_same_match(*known.tree->plan, *plan)) return known;
  known = {};  // Two trees may not fit.
  return known = find(plan);
}

std::shared_ptr<const MatchTree> NamedMatches::tree(const std::shared_ptr<const MatchPlan>& plan) {
  return entry(plan).tree;
}

std::vector<tree::Stall> NamedMatches::stalls(const std::shared_ptr<const MatchPlan>& plan) {
  Entry& known = entry(plan);
  if (known.tree->furthest_tries.empty()) return {};
  if (!known.stalls) {
    MatchTree partial = bare_copy(*known.tree);
    known.stalls = tree::search_to_stalls(partial, options_);
  }
  return *known.stalls;
}

Bitmap NamedMatches::events(const std::shared_ptr<const MatchPlan>& plan) {
  const MatchTree& found = *entry(plan).tree;
  return found.succeeded ? found.covered : CpuExecutor().zeroed<uint64_t>(found.covered.size());
}

Bitmap NamedMatches::visible(const std::shared_ptr<const MatchPlan>& plan) {
  const CpuExecutor cpu;
  const size_t count = plan->trace->event_count();
  Bitmap seen = cpu.zeroed<uint64_t>(words_for(count));
  for (const auto& [p_chain, chain] : entry(plan).tree->chains) {
    const Bitmap to_chain = tree::HostChain(*plan->trace, *chain, true, options_).visible_to_any_atom();
    if (to_chain.empty()) return make_bitmap(cpu, seen.size(), [&](size_t word) { return bits_below(count, word); });
    seen = combine(cpu, seen, BitOp::Or, to_chain);
  }
  return seen;
}

std::optional<Within> NamedMatches::within(const Narrowing& narrowing) {
  std::optional<Within> result;
  for (const std::shared_ptr<const MatchPlan>& match : narrowing.matches) {
    const Bitmap own = events(match);
    result = {narrowing.span, result ? combine(CpuExecutor(), result->events, BitOp::Or, own) : own};
  }
  return result;
}

std::shared_ptr<const Program> NamedMatches::narrowed(const std::shared_ptr<const Program>& chain,
                                                      const Narrowing& narrowing) {
  return chain_within(chain, within(narrowing));
}

Expectation NamedMatches::narrowed(Expectation expectation) {
  if (expectation.form == Expectation::Form::Paired) expectation.pairing.within = within(expectation.narrowings[0]);
  for (size_t side = 0; side < expectation.chains.size(); ++side) {
    expectation.chains[side] = narrowed(expectation.chains[side], expectation.narrowings[side]);
  }
  return expectation;
}

}  // namespace clew
