// Runs the backtracker for one chain on all ranks at once. Each rank begins a batch of searches. One that follows a
// message to another rank asks that rank whether the rest matches, and waits; letters are exchanged in rounds until no
// rank has more to say. A match's events are fetched only once it is certain, by errands along the way that it went.
#pragma once

#include <map>
#include <unordered_set>

#include "matcher/engine/engine.hpp"
#include "matcher/ranks/post.hpp"
#include "matcher/ranks/questions.hpp"
#include "matcher/ranks/share.hpp"

namespace clew::ranks {

/// Gives a memo row to more follows, since only there do searches on several ranks wait.
void add_memo_rows_for_travel(Program& program);

/// All ranks make the same calls, each with bitmaps of its own share. Those may throw GaveUp.
class Traveller {
 public:
  /// `view` needs no memo.
  Traveller(Share& share, const Program& program, const engine::ProgramView& view, engine::Budget budget);
  Traveller(const Traveller&) = delete;
  Traveller& operator=(const Traveller&) = delete;

  /// Clears the bits of the events that start no match.
  void decide(const Bitmap& starts);
  /// The events of the matches from `starts`.
  Bitmap cover(const Bitmap& starts);
  /// Each of `starts` must start a match. Only the leader's `take` is called.
  void list(const Bitmap& starts, uint64_t limit, const TakeMatches& take);

 private:
  friend struct TaskView;
  friend struct TaskView::Memo;

  /// The memo row of a mark on the trail that stands for an errand.
  static constexpr uint32_t errand_row = INT32_MAX;

  // traveller.cpp: batches and letters.
  void search_backwards(const Bitmap& starts);
  bool batch_is_full() const;
  void finish_batch();
  void run_ready();
  void read(Rank from, Parcel& letters);
  void read_reply(Rank from, Parcel& letter);
  void take_events(MatchNumber match, const std::vector<EventId>& in_trace);
  MatchBatch listed_batch(const std::vector<EventId>& starts);

  // tasks.cpp: the life of a task.
  Task& new_task(Task::Job job, Journey journey);
  void begin_start(EventId start, MatchNumber match);
  void begin_journey(Task& task);
  void enter(Task& task);
  void run(Task& task);
  /// These two return whether the task has a new search to run.
  bool start_over(Task& task);
  bool end_search(Task& task, bool matched);
  void finish(Task& task, bool accepted);
  void report(Task& task);

  // waiting.cpp: what a running task asks for.
  std::optional<Answer> ask(Address follow, EventId send, Registers registers);
  Answer with_errand(Answer answer, Journey journey);
  void send(Letter letter, uint32_t number, const Journey& journey, std::optional<Rank> only = {});
  void send_errand(MatchNumber match, const Journey& journey);
  EventId memo_event(const Journey& journey) const;
  bool claim(MemoKey key);
  void release(MemoKey key);

  Share& share_;
  const Division& division_;
  const Program& program_;
  Packer packer_;
  Post post_;
  Bitmap memo_words_;
  Bitmap claimed_;  ///< A bit for each entry of the memo.
  TaskView view_;

  engine::Purpose purpose_ = engine::Purpose::Decide;
  Bitmap result_;
  std::vector<std::pair<MatchNumber, EventId>> listed_;

  std::deque<Task> tasks_;
  std::vector<Task*> idle_;
  std::vector<Task*> ready_;
  Task* running_ = nullptr;
  std::map<MemoKey, std::vector<Task*>> parked_;
  Questions questions_;
  std::unordered_set<JourneyKey, JourneyKey::Hash> errands_sent_;
  std::array<EventNumber, 2> errand_mark_{};
  std::vector<EventId> reported_;
};

}  // namespace clew::ranks
