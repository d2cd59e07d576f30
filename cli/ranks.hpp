// `mpirun -n K clew ...`: rank 0 runs the verb, and the others serve its engine or its diagnosis.
#pragma once

#include "cli/query.hpp"

namespace clew::cli {

/// Runs `verb`, unless this is a rank that only serves or has nothing to do. Returns the exit status.
int run_on_ranks(QueryArguments& arguments, const std::function<int()>& verb);

/// mpirun gives a rank a terminal, wherever its own output goes.
void drop_colours_under_launcher();

Option alone_option(QueryArguments& arguments);

}  // namespace clew::cli
