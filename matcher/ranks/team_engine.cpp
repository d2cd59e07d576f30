#include "matcher/ranks/team_engine.hpp"

#include "matcher/engine/give_up.hpp"
#include "matcher/ranks/letters.hpp"
#include "matcher/ranks/member.hpp"

namespace clew::ranks {
namespace {

Parcel hear_leader(Team& team, Parcels outgoing) { return std::move(team.exchange(std::move(outgoing))[leader.value]); }

class LeadersEngine final : public TeamEngine {
 public:
  LeadersEngine(const Trace& trace, Team& team, const EngineOptions& options, bool& in_step)
      : trace_(trace), team_(team), options_(options), in_step_(in_step), member_(trace, team, options) {}

  std::string_view name() const override { return "cpu"; }
  const EngineOptions& options() const override { return options_; }

  void bring(const std::vector<ColumnId>& columns) override {
    ask(Request::Bring, {}, [&](Parcel& parcel, Stretch) { parcel.put_list(columns); });
  }

  uint64_t count(const Program& chain) override { return starts(chain).count; }
  Sample starts(const Program& chain) override { return census(ask_about(Request::Starts, {}, chain)).faults; }

  std::vector<uint64_t> starts_by_class(const Program& /*chain*/) override {
    throw std::logic_error("ranks do not share the work of top");
  }

  void list(const Program& chain, uint64_t limit, const TakeMatches& take) override {
    ask_about(Request::List, {.limit = limit}, chain, nullptr, take);
  }

  Census not_starting(const Program& chain, AtomTest subject) override {
    return census(ask_about(Request::NotStarting, {subject}, chain));
  }

  Census not_covered(const Program& chain, AtomTest subject) override {
    return census(ask_about(Request::NotCovered, {subject}, chain));
  }

  Census unpaired(const Pairing& pairing) override {
    return census(
        ask(Request::Unpaired, {}, [&](Parcel& parcel, Stretch share) { put_pairing(parcel, pairing, share); }));
  }

  Bitmap start_bits(const Program& chain) override {
    return bitmap(ask_about(Request::Starts, {.wants_bits = true}, chain));
  }

  Bitmap opening_bits(const Program& chain) override {
    return bitmap(ask_about(Request::Openings, {.wants_bits = true}, chain));
  }

  Outlook foresee(const Program& /*chain*/, const Bitmap& /*among*/, Certainty /*certainty*/) override {
    throw std::logic_error("ranks do not share a growing trace");
  }

  void list_from(const Program& chain, const Bitmap& starts, uint64_t limit, const TakeMatches& take) override {
    ask_about(Request::ListFrom, {.limit = limit}, chain, &starts, take);
  }

  Bitmap covered_from(const Program& chain, const Bitmap& starts) override {
    return bitmap(ask_about(Request::CoveredFrom, {.wants_bits = true}, chain, &starts));
  }

 private:
  Parcels ask(Request request, Query query, const std::function<void(Parcel&, Stretch)>& put_content,
              const TakeMatches& take = {}) {
    if (!in_step_) throw MachineError("an earlier error has left the ranks out of step");
    Parcels outgoing = team_.blank();
    for (Rank rank{0}; rank.value < outgoing.size(); ++rank.value) {
      put_content(outgoing[rank.value].put(request).put(query),
                  {member_.division().first(rank), member_.division().size(rank)});
    }
    in_step_ = false;
    Parcel own = hear_leader(team_, std::move(outgoing));
    Parcels answers = member_.perform(own.take<Request>(), own, take);
    in_step_ = true;
    return answers;
  }

  Parcels ask_about(Request request, Query query, const Program& chain, const Bitmap* starts = nullptr,
                    const TakeMatches& take = {}) try {
    const auto put_content = [&](Parcel& parcel, Stretch share) {
      put_program(parcel, chain, share);
      if (starts != nullptr) put_bits(parcel, *starts, share);
    };
    return ask(request, query, put_content, take);
  } catch (const GaveUp& failure) {
    in_step_ = true;
    if (failure.cause == GaveUp::Cause::Room) engine::give_up_out_of_room(trace_, chain, failure.start);
    engine::give_up_over_budget(trace_, chain, failure.start, failure.budget,
                                failure.cause == GaveUp::Cause::BudgetOfAll);
  }

  static Census census(Parcels answers) {
    Census all;
    for (Parcel& answer : answers) {
      all.checked += answer.take<uint64_t>();
      all.faults.count += answer.take<uint64_t>();
      for (const EventId event : answer.take_list<EventId>()) {
        if (all.faults.first.size() < Sample::most) all.faults.first.push_back(event);
      }
    }
    return all;
  }

  Bitmap bitmap(Parcels answers) const {
    Bitmap whole = CpuExecutor().zeroed<uint64_t>(words_for(trace_.event_count()));
    for (Rank rank{0}; rank.value < answers.size(); ++rank.value) {
      merge_bits(take_bits(answers[rank.value]), member_.division().first(rank), whole);
    }
    return whole;
  }

  const Trace& trace_;
  Team& team_;
  EngineOptions options_;
  bool& in_step_;
  Member member_;
};

}  // namespace

std::unique_ptr<TeamEngine> Leader::make_engine(const Trace& trace, const EngineOptions& options) {
  in_step_ = false;
  team_.tell_all(Parcel().put(Request::Open).put(Opening{fingerprint_of(trace.data()), options.budget, options.sweep}));
  auto engine = std::make_unique<LeadersEngine>(trace, team_, options, in_step_);
  in_step_ = true;
  return engine;
}

void Leader::work_jointly(const Trace& trace, const JointWork& work) {
  in_step_ = false;
  team_.tell_all(Parcel().put(Request::Join).put(Opening{fingerprint_of(trace.data()), {}, false}));
  work(trace, team_);
  in_step_ = true;
}

bool Leader::dismiss() {
  if (in_step_) team_.tell_all(Parcel().put(Request::Stop));
  return in_step_;
}

void serve(Team& team, const std::function<Trace()>& open, const JointWork& work) {
  std::optional<Trace> trace;
  std::optional<Member> member;
  for (;;) {
    Parcel content = hear_leader(team, team.blank());
    const auto request = content.take<Request>();
    if (request == Request::Stop) return;
    if (request == Request::Open || request == Request::Join) {
      const auto opening = content.take<Opening>();
      member.reset();
      if (fingerprint_of(trace.emplace(open()).data()) != opening.fingerprint) {
        throw InputError(
            "the trace that it has opened is not the one that rank 0 has; all ranks must see the same file");
      }
      if (request == Request::Join) {
        work(*trace, team);
      } else {
        member.emplace(*trace, team, EngineOptions{EngineChoice::Cpu, 0, opening.budget, opening.sweep});
      }
      continue;
    }
    try {
      member->perform(request, content, {});
    } catch (const GaveUp&) {  // NOLINT(bugprone-empty-catch): the leader says so.
    }
  }
}

}  // namespace clew::ranks
