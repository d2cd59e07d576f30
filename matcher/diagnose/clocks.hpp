// Answers questions of order exactly, with vector clocks that have entries only for the processes that are asked about.
#pragma once

#include "matcher/diagnose/holds.hpp"
#include "matcher/diagnose/past_search.hpp"

namespace clew::diagnose {

/// Removes all questions whose answer is yes. The whole team calls it. False if some may be left, since the order of
/// synchronous sends had to be ignored.
bool drop_ordered(const Run& run, const Holds& holds, std::vector<Question>& questions);

}  // namespace clew::diagnose
