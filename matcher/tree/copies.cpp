#include "matcher/tree/copies.hpp"

#include "store/base/cpu_executor.hpp"

namespace clew::tree {
namespace {

constexpr uint64_t bit_of(EventNumber position) { return uint64_t{1} << position % 64; }

}  // namespace

CopyFinder::PChain::PChain(const MatchTree& tree, const PChainPlan& plan, const EngineOptions& options)
    : chain(*tree.plan->trace, *tree.chains.at(&plan), plan.chain_varies, options),
      visible(chain.visible_to_first_atoms()),
      untried(words_for(tree.plan->trace->outline().process_count), ~uint64_t{0}) {
  for (const Process& process : tree.plan->trace->data().processes) before_head.push_back(process.first);
}

CopyFinder::CopyFinder(MatchTree& tree, const EngineOptions& options, Effort& effort)
    : tree_(tree),
      trace_(tree.plan->trace->outline()),
      options_(options),
      effort_(effort),
      sets_(*tree.plan),
      in_instance_(CpuExecutor().zeroed<uint64_t>(words_for(trace_.event_count))),
      moved_in_(trace_.process_count),
      copied_in_(trace_.process_count) {
  tree_.covered = CpuExecutor().zeroed<uint64_t>(in_instance_.size());
}

CopyFinder::PChain& CopyFinder::prepare(const PChainPlan& plan, std::span<const int64_t> arguments) {
  PChain& p_chain = p_chains_.try_emplace(&plan, tree_, plan, options_).first->second;
  if (!p_chain.set || plan.set->varies) {
    effort_.spend(20 * plan.set->terms.size());
    p_chain.set = sets_.of(*plan.set, arguments);
  }
  if (plan.chain_varies) {
    p_chain.chain.set_arguments(arguments);
    std::ranges::fill(p_chain.untried, ~uint64_t{0});
  }
  return p_chain;
}

EventId CopyFinder::head(PChain& p_chain, ProcessIndex process) {
  const Process& events = trace_.processes[process.value];
  const EventNumber end = events.first.value + events.event_count;
  EventNumber& at = p_chain.before_head[process.value].value;
  const EventNumber from = at;
  for (; at < end; at = (at / 64 + 1) * 64) {
    const uint64_t visible = p_chain.visible.empty() ? ~uint64_t{0} : p_chain.visible[at / 64];
    if (const uint64_t open = (visible & ~tree_.covered[at / 64]) >> at % 64; open != 0) {
      at += lowest_one(open);
      break;
    }
  }
  if (at - from >= 1024) effort_.spend((at - from) / 1024);
  return at < end ? EventId{at} : no_event();
}

void CopyFinder::try_copy(PChain& p_chain, ProcessIndex process) {
  const EventId start = head(p_chain, process);
  if (start != no_event() && p_chain.chain.take(start, tree_.events)) {
    tree_.copies.push_back(start);
    copied_in_[process.value] = round_;
  } else {
    p_chain.untried[process.value / 64] &= ~bit_of(process.value);
  }
}

void CopyFinder::consume(size_t first) {
  std::vector<EventId>& events = tree_.events;
  effort_.spend(events.size() - first);
  moved_.clear();
  size_t kept = first;
  for (size_t next = first; next < events.size(); ++next) {
    const EventNumber event = events[next].value;
    if (has_bit(in_instance_.data(), event)) continue;
    in_instance_[event / 64] |= bit_of(event);
    events[kept++] = {event};
    const bool is_new = !has_bit(tree_.covered.data(), event);
    consumed_here_.push_back(is_new);
    tree_.shares_events |= !is_new;
    if (!is_new) continue;
    tree_.covered[event / 64] |= bit_of(event);
    ++consumed_count_;
    const ProcessIndex process = trace_.process_index({event});
    if (std::exchange(moved_in_[process.value], round_) != round_) moved_.push_back(process);
  }
  events.resize(kept);
  for (auto& [plan, p_chain] : p_chains_) {
    for (const ProcessIndex process : moved_) p_chain.untried[process.value / 64] |= bit_of(process.value);
  }
}

bool CopyFinder::find_instance(const PChainPlan& plan, std::span<const int64_t> arguments) {
  PChain& p_chain = prepare(plan, arguments);
  const ProcessSet& set = *p_chain.set;
  const size_t first_copy = tree_.copies.size();
  const size_t first_event = tree_.events.size();
  first_round_ = ++round_;
  uint64_t tries = 1;
  for (const auto [first, end] : set.ranges) {
    for (uint32_t at = first.value; at < end.value; ++at, ++tries) {
      const uint64_t untried = p_chain.untried[at / 64] >> at % 64;
      at = untried == 0 ? at | 63 : at + lowest_one(untried);
      if (untried != 0 && at < end.value) try_copy(p_chain, {at});
    }
  }
  // A process whose head has not moved would fail as it did in the round before.
  for (size_t fresh = first_event; fresh != tree_.events.size();) {
    consume(fresh);
    fresh = tree_.events.size();
    ++round_;
    for (const ProcessIndex process : moved_) {
      if (copied_in_[process.value] < first_round_ && set.contains(process)) try_copy(p_chain, process);
    }
  }
  effort_.spend(tries / 8 + 4);
  p_chain.chain.forget_taken();
  for (size_t next = first_event; next < tree_.events.size(); ++next) in_instance_[tree_.events[next].value / 64] = 0;
  const std::span copies = std::span(tree_.copies).subspan(first_copy);
  if (!std::ranges::is_sorted(copies)) std::ranges::sort(copies);
  return plan.on_all ? copies.size() == set.size && !set.missing : !copies.empty();
}

Stall CopyFinder::stall(const PChainPlan& plan, std::span<const int64_t> arguments) {
  PChain& p_chain = p_chains_.at(&plan);
  Stall result{&plan, {arguments.begin(), arguments.end()}, 0, {}, p_chain.set->missing};
  result.number = std::ranges::count_if(std::span(tree_.nodes).subspan(1),
                                        [&](const Node& node) { return *node.name == plan.name; });
  for (const auto [first, end] : p_chain.set->ranges) {
    for (ProcessIndex process = first; process < end; ++process.value) {
      result.processes.push_back({process, head(p_chain, process), copied_in_[process.value] >= first_round_});
    }
  }
  return result;
}

void CopyFinder::release(size_t copies, size_t events) {
  for (size_t next = events; next < tree_.events.size(); ++next) {
    if (!consumed_here_[next]) continue;
    const EventId event = tree_.events[next];
    tree_.covered[event.value / 64] &= ~bit_of(event.value);
    --consumed_count_;
    const uint32_t process = trace_.process_index(event).value;
    for (auto& [plan, p_chain] : p_chains_) {
      p_chain.before_head[process] = std::min(p_chain.before_head[process], event);
      p_chain.untried[process / 64] |= bit_of(process);
    }
  }
  tree_.copies.resize(copies);
  tree_.events.resize(events);
  consumed_here_.resize(events);
}

}  // namespace clew::tree
