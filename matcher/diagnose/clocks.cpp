#include "matcher/diagnose/clocks.hpp"

#include "matcher/diagnose/clock_tape.hpp"

namespace clew::diagnose {
namespace {

/// Whether each of the two proofs comes before the rival.
using Answer = std::array<bool, 2>;

/// Plays the tape for the entries of a few processes. Each thread has one.
class Player {
 public:
  Player(const Run& run, const ClockTape& tape, std::span<const ProcessIndex> processes)
      : run_(run),
        tape_(tape),
        step_(tape.steps.begin()),
        width_(processes.size()),
        columns_(run.outline.process_count, width_),
        entries_(tape.clock_count * width_),
        exports_(run.team.size()),
        imports_(run.team.size()) {
    for (size_t column = 0; column < width_; ++column) columns_[processes[column].value] = column;
    for (const Process& process : run.own.processes()) own_columns_.push_back(columns_[run.index_of(process).value]);
  }

  /// Up to the next exchange.
  void play(std::span<const Question> questions, std::vector<Answer>& answers) {
    using Action = ClockTape::Action;
    for (; !has_ended() && step_->action != Action::Exchange; ++step_) {
      const auto [action, id, other, next] = *step_;
      Entry* const clock = entries_of(id);
      if (id.value < own_columns_.size() && own_columns_[id.value] != width_)
        clock[own_columns_[id.value]] = static_cast<Entry>(next.value);
      if (action == Action::Copy) {
        std::copy_n(clock, width_, entries_of({other}));
      } else if (action == Action::Raise) {
        raise(entries_of({other}), clock);
      } else if (action == Action::Export) {
        exports_[other].insert(exports_[other].end(), clock, clock + width_);
      } else if (action == Action::Import) {
        Inbox& inbox = imports_[other];
        std::copy_n(&inbox.entries[std::exchange(inbox.taken, inbox.taken + width_)], width_, clock);
      } else {
        const size_t question = tape_.reported[reports_++];
        report(clock, questions[question], answers[question]);
      }
    }
  }

  bool has_ended() const { return step_ == tape_.steps.end(); }

  void send(ranks::Parcels& outgoing) {
    for (size_t member = 0; member < outgoing.size(); ++member) {
      outgoing[member].put_list(exports_[member]);
      exports_[member].clear();
    }
  }

  void receive(ranks::Parcels& incoming) {
    for (size_t member = 0; member < incoming.size(); ++member)
      imports_[member] = {incoming[member].take_list<Entry>()};
    ++step_;
  }

 private:
  /// Event numbers fit, and every processor compares signed vectors.
  using Entry = std::make_signed_t<EventNumber>;

  struct Inbox {
    std::vector<Entry> entries;
    size_t taken = 0;
  };

  Entry* entries_of(ClockId clock) { return &entries_[clock.value * width_]; }

  void raise(Entry* into, const Entry* from) const {
    const size_t width = width_;
#pragma omp simd
    for (size_t column = 0; column < width; ++column) {
      const Entry own = into[column];
      const Entry other = from[column];
      into[column] = own > other ? own : other;
    }
  }

  void report(const Entry* clock, const Question& question, Answer& answer) const {
    throw_if_interrupted();
    for (const size_t which : {0, 1}) {
      const EventId proof = question.proofs[which];
      const size_t column = columns_[run_.outline.process_index(proof).value];
      if (column != width_) answer[which] = std::cmp_less(proof.value, clock[column]);
    }
  }

  const Run& run_;
  const ClockTape& tape_;
  std::deque<ClockTape::Step>::const_iterator step_;
  size_t reports_ = 0;
  size_t width_;
  std::vector<size_t> columns_;      ///< By process. It is `width_` for one without an entry.
  std::vector<size_t> own_columns_;  ///< The same by the clock of an own process.
  std::vector<Entry> entries_;
  std::vector<std::vector<Entry>> exports_;  ///< By member.
  std::vector<Inbox> imports_;
};

/// Those of any member's proofs.
std::vector<ProcessIndex> processes_asked_about(const Run& run, std::span<const Question> questions) {
  std::vector<bool> seen(run.outline.process_count);
  std::vector<ProcessIndex> processes;
  for (const Question& question : questions) {
    for (const EventId proof : question.proofs) {
      const ProcessIndex process = run.outline.process_index(proof);
      if (!seen[process.value]) processes.push_back(process);
      seen[process.value] = true;
    }
  }
  processes = ranks::gather_on_all(run.team, std::move(processes));
  std::ranges::sort(processes);
  processes.erase(std::ranges::unique(processes).begin(), processes.end());
  return processes;
}

void play_together(const Run& run, std::vector<Player>& players, std::span<const Question> questions,
                   std::vector<Answer>& answers) {
  for (;;) {
    CpuExecutor().run_workers(players.size(), [&](size_t player) { players[player].play(questions, answers); });
    if (players.front().has_ended()) return;
    ranks::Parcels parcels = run.team.blank();
    for (Player& player : players) player.send(parcels);
    parcels = run.team.exchange(std::move(parcels));
    for (Player& player : players) player.receive(parcels);
  }
}

/// For the questions whose rivals are own events.
std::vector<Answer> answer_all(const Run& run, const Holds& holds, std::span<const Question> questions, bool& sure) {
  constexpr size_t widest = 256;
  constexpr size_t clock_memory = size_t{1} << 30;  // Of the whole team.
  std::vector<EventId> rivals;
  rivals.reserve(questions.size());
  for (const Question& question : questions) rivals.push_back(question.rival);
  const ClockTape tape = write_clock_tape(run, holds, std::exchange(rivals, {}));
  sure = !tape.omits_holds;
  const std::vector<ProcessIndex> processes = processes_asked_about(run, questions);

  // The members' players must match, for each sends to its like.
  const size_t threads = std::ranges::min(ranks::gather_on_all(run.team, std::vector{CpuExecutor().worker_count()}));
  const size_t column_bytes = run.team.sum(tape.clock_count) * sizeof(EventNumber);
  const size_t width = std::clamp<size_t>(clock_memory / threads / column_bytes, 1, widest);
  std::vector<Answer> answers(questions.size());
  for (std::span<const ProcessIndex> rest = processes; !rest.empty();) {
    std::vector<Player> players;
    while (players.size() < threads && !rest.empty()) {
      const size_t size = std::min(width, rest.size());
      players.emplace_back(run, tape, rest.first(size));
      rest = rest.subspan(size);
    }
    play_together(run, players, questions, answers);
  }
  return answers;
}

}  // namespace

bool drop_ordered(const Run& run, const Holds& holds, std::vector<Question>& questions) {
  if (run.team.sum(questions.size()) == 0) return true;
  bool sure = true;
  const std::vector<Answer> answers = ranks::ask_at_once<Question>(
      run.team, questions, [&](const Question& question) { return run.own.owner(question.rival); },
      [&](std::span<const Question> heard) { return answer_all(run, holds, heard, sure); });
  size_t kept = 0;
  for (size_t index = 0; index < questions.size(); ++index) {
    if (!answers[index][0] && !answers[index][1]) questions[kept++] = questions[index];
  }
  questions.resize(kept);
  return sure;
}

}  // namespace clew::diagnose
