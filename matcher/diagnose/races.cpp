// Wildcard receives that another send could have served.
//
// As in Netzer and Miller's tracing, a send races with the last wildcard that fits it and was posted before its own
// receive, unless that wildcard was served before the send. So there is one question for each message. A short search
// answers most, and clocks answer the others.

#include "matcher/diagnose/clocks.hpp"
#include "matcher/diagnose/leftovers.hpp"
#include "matcher/diagnose/rules.hpp"

namespace clew::diagnose {
namespace {

class RaceCheck {
 public:
  RaceCheck(const Run& run, const Leftovers& leftovers)
      : run_(run),
        first_sends_(leftovers.first_sends()),
        holds_(list_holds(run, SendMode::Synchronous)),
        search_(run),
        known_(run.trace.data().classes.size()) {}

  /// Clocks cost by the process, and a further case of a known race is worth little. So a few processes go first, and
  /// the others are not asked about the wildcards that race there.
  void check(Findings& findings) {
    constexpr size_t few = 64;
    const size_t cut = std::min(run_.processes().size(), few);
    for (const std::span<const Process> processes : {run_.processes().first(cut), run_.processes().subspan(cut)}) {
      std::vector<Question> races = open_questions(processes);
      const bool sure = drop_ordered(run_, holds_, races);
      std::vector<Cases> cases{Cases(run_)};
      std::vector<ClassId> classes;
      for (const Question& race : races) {
        const EventId wildcard = race.wildcard;
        cases.front().add({Fault::Race, {wildcard, run_.own.partner(wildcard), race.rival}, !sure});
        const ClassId type = run_.own.class_id(wildcard);
        if (!known_[type.value]) classes.push_back(type);
        known_[type.value] = true;
      }
      Cases::hand_over(run_, cases, findings);
      for (const ClassId type : ranks::gather_on_all(run_.team, std::move(classes))) known_[type.value] = true;
    }
  }

 private:
  /// Those of the own processes among these that a short search leaves open.
  std::vector<Question> open_questions(std::span<const Process> processes) const {
    std::vector<std::span<const Process>> pieces;
    for (const Stretch& stretch : own_stretches(run_)) {
      const std::span<const Process> piece = common_part(stretch.processes, processes);
      if (!piece.empty()) pieces.push_back(piece);
    }
    const CpuExecutor cpu;
    std::vector<Question> open;
    std::span<const std::span<const Process>> rest = pieces;
    for (auto rounds = ranks::largest_of(run_.team, divide_up(rest.size(), cpu.worker_count())); rounds != 0;
         --rounds) {
      std::vector<std::vector<Question>> lists(std::min(rest.size(), cpu.worker_count()));
      cpu.run_workers(lists.size(), [&](size_t piece) {
        for (const Process& process : rest[piece]) list_questions(process, lists[piece]);
      });
      rest = rest.subspan(lists.size());
      std::vector<Question> questions;
      for (std::vector<Question>& list : lists)
        std::ranges::copy(std::exchange(list, {}), std::back_inserter(questions));
      add_second_proofs(questions);
      search_.sift(questions);
      open.insert(open.end(), questions.begin(), questions.end());
    }
    return open;
  }

  /// None if the process has no wildcard to ask about.
  std::vector<EventId> receives_as_posted(const Process& process) const {
    std::vector<EventId> receives;
    bool has_wildcard = false;
    for (EventId event = process.first; event.value < end_of(process); ++event.value) {
      const EventClass& type = run_.own.class_of(event);
      if (type.kind != Kind::Receive || type.linkage != Linkage::Pair || !run_.operation(event).is_message()) continue;
      receives.push_back(event);
      has_wildcard = has_wildcard || (any_source_[event] == 1 && !known_[run_.own.class_id(event).value]);
    }
    if (!has_wildcard) return {};
    const auto order = [&](EventId receive) {
      // Between two events, requests come before a blocking receive, and only their times tell them apart.
      const bool timed = times_[receive] >= 0 && posted_ns_[receive] >= 0;
      return std::tuple(run_.posting(receive).value_or(receive), run_.operation(receive).blocks,
                        timed ? times_[receive] - posted_ns_[receive] : 0, receive);
    };
    if (!std::ranges::is_sorted(receives, {}, order)) std::ranges::sort(receives, {}, order);
    return receives;
  }

  using Envelope = std::pair<int64_t, int64_t>;  ///< A communicator, and a tag or `absent` for any.

  Envelope asked_by(EventId wildcard) const {
    return {comms_[wildcard], any_tag_[wildcard] == 1 ? absent : tags_[wildcard]};
  }

  /// For each wildcard, the first event by which it has chosen its message. That may follow its probe. Or it is a
  /// receive that was posted later, and whose message the wildcard would have taken if it had still been waiting.
  std::vector<EventId> first_proofs(const std::vector<EventId>& receives) const {
    std::vector<EventId> proofs = receives;
    std::map<Envelope, EventId> earliest;
    for (size_t i = receives.size(); i-- != 0;) {
      const EventId receive = receives[i];
      if (const int64_t between = probed_events_[receive];
          between > 0 && between <= run_.outline.predecessor_count(receive))
        proofs[i].value -= between;
      if (const auto later = earliest.find(asked_by(receive)); later != earliest.end())
        proofs[i] = std::min(proofs[i], later->second);
      if (!has_requests_ || !run_.posting(receive)) continue;
      for (const int64_t tag : {tags_[receive], absent}) {
        EventId& first = earliest.try_emplace({comms_[receive], tag}, receive).first->second;
        first = std::min(first, receive);
      }
    }
    return proofs;
  }

  void list_questions(const Process& process, std::vector<Question>& questions) const {
    const std::vector<EventId> receives = receives_as_posted(process);
    const std::vector<EventId> proofs = first_proofs(receives);
    std::map<Envelope, size_t> wildcards;  // The last of each.
    const auto ask = [&](EventId send, int64_t comm, int64_t tag) {
      for (const int64_t asked : {tag, absent}) {
        const auto last = wildcards.find({comm, asked});
        if (last != wildcards.end() && may_race(receives[last->second], send))
          questions.push_back({{proofs[last->second], proofs[last->second]}, send, receives[last->second]});
        if (tag == absent) break;
      }
    };
    for (size_t i = 0; i < receives.size(); ++i) {
      const EventId receive = receives[i];
      ask(run_.own.partner(receive), comms_[receive], tags_[receive]);
      if (any_source_[receive] == 1) wildcards[asked_by(receive)] = i;
    }
    const auto receiver = [](const Leftovers::FirstSend& first) { return first.envelope.receiver; };
    for (const auto& [envelope, send] : std::ranges::equal_range(first_sends_, Rank{process.rank}, {}, receiver))
      ask(send, envelope.comm, envelope.tag);
  }

  bool may_race(EventId wildcard, EventId rival) const {
    return run_.outline.process_of(run_.own.partner(wildcard)).rank != run_.outline.process_of(rival).rank &&
           !known_[run_.own.class_id(wildcard).value];
  }

  void add_second_proofs(std::vector<Question>& questions) const {
    const auto is_synchronous = [](const EventClass&, const Operation& call) {
      return call.mode == SendMode::Synchronous;
    };
    if (!run_.has_class(is_synchronous)) return;
    std::vector<EventId> sends;
    sends.reserve(questions.size());
    for (const Question& question : questions) sends.push_back(run_.own.partner(question.wildcard));
    const std::vector<std::optional<EventId>> ends = run_.ask_owners(sends, [&](EventId send) {
      return run_.operation(send).mode == SendMode::Synchronous ? event_after_send(run_, send, completed_events_)
                                                                : std::nullopt;
    });
    for (size_t index = 0; index < questions.size(); ++index)
      questions[index].proofs[1] = ends[index].value_or(questions[index].proofs[0]);
  }

  const Run& run_;
  const std::vector<Leftovers::FirstSend> first_sends_;
  const Holds holds_;
  const PastSearch search_;
  std::vector<bool> known_;  ///< By the class of a wildcard: it has raced.
  const bool has_requests_ = run_.values("posted_events").exist();
  const Values any_source_ = run_.values("any_source"), any_tag_ = run_.values("any_tag"), comms_ = run_.values("comm"),
               tags_ = run_.values("tag"), times_ = run_.values("time"), posted_ns_ = run_.values("posted_ns"),
               completed_events_ = run_.values("completed_events"), probed_events_ = run_.values("probed_events");
};

}  // namespace

void check_races(const Run& run, const Leftovers& leftovers, Findings& findings) {
  if (run.values("any_source").exist()) RaceCheck(run, leftovers).check(findings);
}

}  // namespace clew::diagnose
