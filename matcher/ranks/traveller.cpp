#include "matcher/ranks/traveller.hpp"

#include "matcher/engine/lister.hpp"

namespace clew::ranks {

using engine::Purpose;

void add_memo_rows_for_travel(Program& program) {
  constexpr uint32_t most_added = 8;
  const uint32_t most_rows = program.memo_rows + most_added;
  for (Address end = 0; end < program.code.size(); ++end) {
    if (!program.loops_back(end)) continue;
    for (Address address = program.code[end].argument; address < end; ++address) {
      Instruction& instruction = program.code[address];
      if (is_follow(instruction.opcode) && instruction.memo[0] == no_memo && program.memo_rows < most_rows)
        instruction.memo[0] = program.memo_rows++;
    }
  }
}

Traveller::Traveller(Share& share, const Program& program, const engine::ProgramView& view, engine::Budget budget)
    : share_(share),
      division_(share.division()),
      program_(program),
      packer_(program, division_, share.view(), view.words),
      post_(share.team(), budget),
      memo_words_(
          CpuExecutor().zeroed<uint64_t>(program.memo_rows * engine::MemoView::row_words(view.trace.event_count))),
      claimed_(CpuExecutor().zeroed<uint64_t>(program.memo_rows * words_for(view.trace.event_count))),
      view_{{view.trace, &packer_},
            view.words,
            view.code,
            view.filters,
            {this, {memo_words_.data(), engine::MemoView::row_words(view.trace.event_count)}}} {}

void Traveller::decide(const Bitmap& starts) {
  purpose_ = Purpose::Decide;
  result_ = starts;
  search_backwards(starts);
}

Bitmap Traveller::cover(const Bitmap& starts) {
  purpose_ = Purpose::Cover;
  result_ = CpuExecutor().zeroed<uint64_t>(starts.size());
  search_backwards(starts);
  return result_;
}

// Chains run forwards in time. So the memo of later starts cuts the earlier ones short, and few tasks wait at once.
void Traveller::search_backwards(const Bitmap& starts) {
  size_t word = starts.size();
  uint64_t rest = 0;
  do {
    while ((rest != 0 || word != 0) && !batch_is_full()) {
      if (rest == 0) {
        rest = starts[--word];
        continue;
      }
      const unsigned bit = floor_log2(rest);
      rest &= ~(uint64_t{1} << bit);
      begin_start({static_cast<EventNumber>(64 * word + bit)}, {});
    }
    finish_batch();
  } while (share_.sum(rest != 0 || word != 0 ? 1 : 0) != 0);
}

void Traveller::list(const Bitmap& starts, uint64_t limit, const TakeMatches& take) {
  constexpr size_t events_a_batch = size_t{1} << 18;
  purpose_ = Purpose::List;
  post_.lift_total_budget();
  Team& team = share_.team();
  size_t word = 0;
  uint64_t rest = starts[0];
  uint64_t batch_size = 1;
  for (Rank turn{0}; turn.value < team.size() && limit != 0;) {
    std::vector<EventId> begun;
    while (turn == team.rank() && begun.size() < std::min(batch_size, limit) &&
           (rest != 0 || word + 1 < starts.size())) {
      if (rest == 0) {
        rest = starts[++word];
        continue;
      }
      const EventId start{static_cast<EventNumber>(64 * word + lowest_one(rest))};
      rest &= rest - 1;
      begin_start(start, {static_cast<uint32_t>(begun.size())});
      begun.push_back(division_.in_trace(start));
      if (batch_is_full()) break;
    }
    finish_batch();
    const uint64_t events = team.sum(listed_.size());
    const uint64_t matches = team.sum(begun.size());
    Parcels at_leader = team.tell_leader(Parcel().put_list(begun));
    if (team.leads() && matches != 0) take(listed_batch(at_leader[turn.value].take_list<EventId>()));
    if (matches == 0) ++turn.value;
    if (matches != 0)
      batch_size = std::clamp<uint64_t>(events_a_batch * matches / std::max(events, matches), 1, 4 * batch_size);
    limit -= matches;
  }
}

MatchBatch Traveller::listed_batch(const std::vector<EventId>& starts) {
  MatchBatch batch{std::vector<MatchBatch::Entry>(starts.size()), std::vector<EventId>(listed_.size())};
  for (const auto& [match, event] : listed_) ++batch.matches[match.value].size;
  uint64_t offset = 0;
  for (size_t i = 0; i < starts.size(); ++i) {
    offset += std::exchange(batch.matches[i], {starts[i], 0, offset}).size;
  }
  for (const auto& [match, event] : listed_) {
    MatchBatch::Entry& entry = batch.matches[match.value];
    batch.storage[entry.offset + entry.size++] = event;
  }
  listed_.clear();
  engine::tidy_matches(batch);
  return batch;
}

bool Traveller::batch_is_full() const {
  constexpr size_t most_waiting = 2048;
  constexpr size_t most_letters = 32768;
  return tasks_.size() - idle_.size() >= most_waiting || std::max(post_.letters(), questions_.size()) >= most_letters ||
         post_.has_given_up();
}

void Traveller::finish_batch() {
  for (;;) {
    run_ready();
    std::optional<Parcels> letters = post_.deliver();
    if (!letters) break;
    for (Rank from{0}; from.value < letters->size(); ++from.value) read(from, (*letters)[from.value]);
  }
  if (tasks_.size() != idle_.size()) throw std::logic_error("a search still waits, and no rank has more to say");
  questions_ = {};
  errands_sent_.clear();
}

void Traveller::run_ready() {
  while (!post_.has_given_up()) {
    if (!ready_.empty()) {
      Task& task = *ready_.back();
      ready_.pop_back();
      run(task);
      continue;
    }
    Parcel own = post_.take_own();
    if (own.exhausted()) return;
    read(share_.team().rank(), own);
  }
}

void Traveller::read(Rank from, Parcel& letters) {
  while (!letters.exhausted() && !post_.has_given_up()) {
    const auto letter = letters.take<Letter>();
    if (letter == Letter::Reply) {
      read_reply(from, letters);
      continue;
    }
    const auto number = letters.take<uint32_t>();
    if (letter == Letter::Events) {
      take_events({number}, letters.take_list<EventId>());
      continue;
    }
    Task& task = new_task(letter == Letter::Question ? Task::Job::Question : Task::Job::Errand,
                          {letters.take<Leg>(), letters.take_list<int64_t, Baggage>()});
    task.asker = from;
    task.ticket = {number};
    task.match = {number};
    begin_journey(task);
  }
}

void Traveller::read_reply(Rank from, Parcel& letter) {
  const auto reply = letter.take<Reply>();
  std::vector<EventNumber> taken = letter.take_list<EventNumber>();
  for (EventNumber& event : taken) event = division_.near({event}).value;
  Question& question = questions_[reply.ticket];
  question.add(from, reply, std::move(taken));
  if (question.replies_due != 0) return;

  const Instruction& follow = program_.code[question.follow];
  if (follow.memo[0] != no_memo && (!follow.stateful || (!question.accepted && !question.influenced))) {
    view_.memo.known.learn(follow.memo[0], question.memo_event,
                           question.accepted ? engine::Known::Succeeds : engine::Known::Fails);
  }
  question.waiting.front()->steps += question.steps;
  ready_.insert(ready_.end(), question.waiting.begin(), question.waiting.end());
}

void Traveller::take_events(MatchNumber match, const std::vector<EventId>& in_trace) {
  for (const EventId event : in_trace) {
    if (purpose_ == Purpose::List) {
      listed_.emplace_back(match, event);
    } else {
      set_shared_bit(result_.data(), division_.near(event).value);
    }
  }
}

}  // namespace clew::ranks
