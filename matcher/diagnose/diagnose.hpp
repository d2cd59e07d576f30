// Finds the usual faults of a parallel program without any pattern.
#pragma once

#include "matcher/diagnose/finding.hpp"
#include "matcher/ranks/team_engine.hpp"

namespace clew::diagnose {

/// Hides the findings of a rule, or those of them at a site.
struct Silence {
  /// From "RULE" or "RULE@SITE", where `*` stands for any text. Throws InputError if no rule fits.
  explicit Silence(std::string_view text);

  bool covers(const Trace& trace, const Finding& finding) const;

  std::string rule;
  std::optional<std::string> site;  ///< Or the function that holds it.
};

struct Diagnosis {
  std::vector<Finding> findings;  ///< Errors first.
  size_t silenced = 0;

  size_t count(Severity severity) const;
};

/// With a leader, its ranks share the work, and the result is the same. They must serve with `take_part`.
Diagnosis diagnose(const Trace& trace, const std::vector<Silence>& silences = {}, ranks::Leader* leader = nullptr);

void take_part(const Trace& trace, ranks::Team& team);

}  // namespace clew::diagnose
