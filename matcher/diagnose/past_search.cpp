#include "matcher/diagnose/past_search.hpp"

namespace clew::diagnose {

PastSearch::PastSearch(const Run& run) : run_(run) {
  for (GroupId group{0}; group.value < run.outline.group_count; ++group.value) {
    run.own.for_each_member(group, Side::Sources, [&](EventId source) { sources_.push_back(source); });
    offsets_.push_back(sources_.size());
  }
}

bool PastSearch::has_source_from(GroupId group, EventId event) const {
  const std::span sources(sources_.data() + offsets_[group.value], sources_.data() + offsets_[group.value + 1]);
  const auto source = std::ranges::lower_bound(sources, event);
  return source != sources.end() && source->value < run_.outline.process_end(event);
}

PastSearch::Sighting PastSearch::search(const Question& question) const {
  constexpr EventNumber most_steps = 96;
  const std::array ends{run_.outline.process_end(question.proofs[0]), run_.outline.process_end(question.proofs[1])};
  const auto is_goal = [&](EventId event) {
    return (event >= question.proofs[0] && event.value < ends[0]) ||
           (event >= question.proofs[1] && event.value < ends[1]);
  };
  if (is_goal(question.rival)) return {true};
  Sighting sighting;
  std::array<EventId, most_steps + 1> reached;
  reached[0] = question.rival;
  EventNumber steps = 0;
  for (size_t next = 0, count = 1; next < count && steps < most_steps; ++next) {
    // Most ways are short, so the rival's own process gets most of the steps.
    const auto length = std::min<EventNumber>(
        {next == 0 ? most_steps / 2 : 8, most_steps - steps, run_.outline.predecessor_count(reached[next]) + 1});
    steps += length;
    for (EventNumber back = 0; back < length; ++back) {
      const EventId event{reached[next].value - back};
      const EventClass& type = run_.own.class_of(event);
      if (type.kind != Kind::Receive || type.linkage == Linkage::None) continue;
      if (type.linkage == Linkage::Pair) {
        const EventId send = run_.own.partner(event);
        if (is_goal(send)) return {true};
        if (run_.own.has(send)) reached[count++] = send;
        continue;
      }
      const GroupId group = run_.own.group(event);
      if (has_source_from(group, question.proofs[0]) || has_source_from(group, question.proofs[1])) return {true};
      if (!sighting.nearest) sighting.nearest = group;
    }
  }
  return sighting;
}

void PastSearch::sift(std::vector<Question>& questions) const {
  std::vector<Sighting> sightings = ranks::ask(
      run_.team, questions, [&](const Question& question) { return run_.own.owner(question.rival); },
      [&](const Question& question) { return search(question); });

  // The search has not seen the sources that other members have.
  struct Lead {
    GroupId group;
    EventId proof;
  };
  std::vector<Lead> leads;
  std::vector<size_t> askers;
  for (size_t index = 0; index < questions.size() && !run_.team.is_alone(); ++index) {
    const auto& [found, nearest] = sightings[index];
    if (found || !nearest) continue;
    const auto [proof, other] = questions[index].proofs;
    leads.push_back({*nearest, proof});
    if (other != proof) leads.push_back({*nearest, other});
    askers.resize(leads.size(), index);
  }
  const std::vector<Sighting> replies = ranks::ask(
      run_.team, leads, [&](const Lead& lead) { return run_.own.owner(lead.proof); },
      [&](const Lead& lead) { return Sighting{has_source_from(lead.group, lead.proof)}; });
  for (size_t lead = 0; lead < leads.size(); ++lead) {
    if (replies[lead].found) sightings[askers[lead]].found = true;
  }

  size_t kept = 0;
  for (size_t index = 0; index < questions.size(); ++index) {
    if (!sightings[index].found) questions[kept++] = questions[index];
  }
  questions.resize(kept);
}

}  // namespace clew::diagnose
