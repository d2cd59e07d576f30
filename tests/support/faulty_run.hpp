#pragma once

#include "store/trace/trace.hpp"

namespace clew::test {

/// A random run of an MPI program with faults of every sort, whose first two ranks have GPU streams. The seed also
/// decides whether it has times, and whether it ends well.
Trace faulty_run(unsigned seed, int ranks, int steps);

}  // namespace clew::test
