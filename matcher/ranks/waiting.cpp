// What a running task asks for, and what makes it wait: another rank's answer, or another task's work on the same way.

#include "matcher/ranks/traveller.hpp"

namespace clew::ranks {

using engine::Known;

std::optional<Answer> TaskView::ask(Address follow, EventId send, Registers registers) const {
  return memo.traveller->ask(follow, send, registers);
}

bool TaskView::claim(uint32_t row, EventId event) const {
  return row == no_memo || memo.get(row, event) != Known::Nothing || memo.traveller->claim({row, event});
}

void TaskView::note_influence() const { memo.traveller->running_->influenced = true; }

void TaskView::Memo::learn(uint32_t row, EventId event, Known fact) const {
  known.learn(row, event, fact);
  const std::vector<MemoKey>& claims = traveller->running_->claims;
  if (!claims.empty() && claims.back() == MemoKey{row, event}) traveller->release(claims.back());
}

// Without claims, all the starts of a batch would walk a long route up to the message at which the first of them waits.
bool Traveller::claim(MemoKey key) {
  uint64_t* const row = claimed_.data() + key.first * words_for(share_.view().event_count);
  if (has_bit(row, key.second.value)) {
    parked_[key].push_back(running_);
    return false;
  }
  row[key.second.value / 64] |= uint64_t{1} << key.second.value % 64;
  running_->claims.push_back(key);
  return true;
}

void Traveller::release(MemoKey key) {
  claimed_[key.first * words_for(share_.view().event_count) + key.second.value / 64] &=
      ~(uint64_t{1} << key.second.value % 64);
  running_->claims.pop_back();
  if (const auto parked = parked_.extract(key))
    ready_.insert(ready_.end(), parked.mapped().begin(), parked.mapped().end());
}

EventId Traveller::memo_event(const Journey& journey) const {
  const HypergraphView& groups = share_.view().groups;
  Slot slot{};
  const bool found =
      journey.leg.to_group && groups.first_slot({static_cast<uint32_t>(journey.leg.destination)}, Side::Sources, slot);
  return found ? groups.member(slot) : journey.send;
}

std::optional<Answer> Traveller::ask(Address follow, EventId send, Registers registers) {
  const TraceView& trace = share_.view();
  const Instruction& instruction = program_.code[follow];
  const bool to_group = trace.class_of(send).linkage == Linkage::Group;
  if (to_group && trace.hyperedge_size(send, Side::Targets) == 0) return Answer{false, false, {}};
  Journey journey{{follow, to_group, to_group ? trace.group(send).value : division_.in_trace(trace.partner(send)).value,
                   running_->journey.leg.origin},
                  packer_.pack(follow, registers, running_->keepsakes),
                  send};

  const EventId key = memo_event(journey);
  const Known known = instruction.memo[0] == no_memo ? Known::Nothing : view_.memo.get(instruction.memo[0], key);
  if (known == Known::Fails) return Answer{false, false, {}};
  if (known != Known::Nothing && instruction.interest != Interest::Search)
    return with_errand({true, false, {}}, std::move(journey));

  const auto [ticket, is_new] = questions_.find_or_add(journey);
  Question& question = questions_[ticket];
  if (is_new) {
    question.follow = follow;
    question.memo_event = key;
    question.any_will_do = instruction.opcode == Opcode::FollowAny;
    question.accepted = !question.any_will_do;
    question.replies_due = to_group ? share_.team().size() : 1;
    this->send(Letter::Question, ticket.value, journey);
  }
  if (question.replies_due == 0)
    return with_errand({question.accepted, question.influenced, question.trail}, std::move(journey));
  question.waiting.push_back(running_);
  return std::nullopt;
}

Answer Traveller::with_errand(Answer answer, Journey journey) {
  if (!answer.accepted || running_->job == Task::Job::Question || purpose_ == engine::Purpose::Decide ||
      program_.code[journey.leg.follow].interest != Interest::Output) {
    return answer;
  }
  errand_mark_ = {engine::mark_bit | errand_row, static_cast<EventNumber>(running_->errands.size())};
  running_->errands.push_back(std::move(journey));
  answer.trail = errand_mark_;
  return answer;
}

void Traveller::send_errand(MatchNumber match, const Journey& journey) {
  const Instruction& follow = program_.code[journey.leg.follow];
  if (purpose_ == engine::Purpose::Cover && !follow.stateful && follow.memo[0] != no_memo) {
    if (view_.memo.get(follow.memo[0], memo_event(journey)) == Known::Covered) return;
    view_.memo.known.learn(follow.memo[0], memo_event(journey), Known::Covered);
  } else if (journey.leg.to_group && !errands_sent_.emplace(journey, match).second) {
    return;
  }
  const bool rank_by_rank = journey.leg.to_group && follow.opcode == Opcode::FollowAny;
  send(Letter::Errand, match.value, journey, rank_by_rank ? std::optional(Rank{0}) : std::nullopt);
}

void Traveller::send(Letter letter, uint32_t number, const Journey& journey, std::optional<Rank> only) {
  if (!journey.leg.to_group) only = division_.owner({journey.leg.destination});
  for (Rank to = only.value_or(Rank{0}); to.value < (only ? only->value + 1 : share_.team().size()); ++to.value) {
    post_.write(to, letter).put(number).put(journey.leg).put_list(journey.baggage);
  }
}

}  // namespace clew::ranks
