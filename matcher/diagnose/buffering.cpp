// A deadlock that only buffering hid: the run is repeated with every send waiting for its receive, as MPI allows.

#include <algorithm>

#include "matcher/diagnose/rules.hpp"
#include "matcher/diagnose/schedule.hpp"

namespace clew::diagnose {

void check_buffering(const Run& run, Findings& findings) {
  const Holds holds = list_holds(run, SendMode::Standard);
  if (run.team.sum(std::ranges::all_of(holds, &std::vector<Hold>::empty) ? 0 : 1) == 0) return;
  Schedule schedule(run, holds);
  Onlooker nobody;
  // Each circle lifts a call site for good, so there are few.
  while (!schedule.advance(nobody)) {
    const std::vector<Schedule::Stop> circle = schedule.circle();
    schedule.lift(circle);
    if (!run.team.leads()) continue;
    Finding finding{Fault::Buffering, {}};
    for (const Schedule::Stop& stop : circle) finding.parties.push_back(run.party(stop.event));
    // A wildcard might have taken another message, and gone on.
    const auto is_wildcard = [&](const Party& party) { return value_of(run.trace, party, "any_source") == 1; };
    if (std::ranges::none_of(finding.parties, is_wildcard)) findings.add(std::move(finding));
  }
}

}  // namespace clew::diagnose
