// What `diagnose` finds in real runs.

#include <catch2/catch.hpp>

#include "tests/mpi/recorded.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

TEST_CASE("diagnose finds the faults that MPI lets pass") {
  const Sandbox box;
  record(box, "unnoticed_faults");
  CHECK(diagnosed_rules(box) == "type-mismatch collective-mismatch unreceived-send unfinished-request buffer-overlap");
  CHECK_THAT(box.run("clew diagnose run.clew").out,
             Contains("has derived from MPI_INT, but rank 1's recv at faults.c:") &&
                 Contains("has MPI_MAX, but rank 0's allreduce"));
}

TEST_CASE("a wildcard races where it chooses its message, which may be long before it returns") {
  const Sandbox box;
  run_mpi(box, "clew record -- mpirun -n 3 mpi_scenario probes_racing");
  CHECK_THAT(diagnosed_rules(box), Contains("wildcard-race"));
  run_mpi(box, "clew record -- mpirun -n 3 mpi_scenario wildcards_chosen_early");
  CHECK(box.run("clew match run.clew --count -e 'R[any_source == 1]'").out == "3\n");
  CHECK_THAT(diagnosed_rules(box), !Contains("wildcard-race"));
}

TEST_CASE("diagnose says why MPI ended a run") {
  const auto [scenario, reason] = GENERATE(table<std::string, std::string>({{"too_long", "has room for 4 [truncation]"},
                                                                            {"before_init", "before MPI_Init"},
                                                                            {"after_finalize", "after MPI_Finalize"}}));
  const Sandbox box;
  CHECK(run_mpi(box, "clew record --timeout 120 -- mpirun -n 2 mpi_scenario " + scenario).status != 0);
  const Outcome outcome = box.run("clew diagnose run.clew");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, Contains(reason));
}

TEST_CASE("a deadlock may run through the making of a communicator") {
  const Sandbox box;
  run_mpi(box, "clew record --idle 3 --timeout 120 -- mpirun -n 2 mpi_scenario late_duplicate");
  CHECK_THAT(box.run("clew diagnose run.clew").out, Contains("error: deadlock: rank 0 waits in comm_dup at faults.c:"));
}

TEST_CASE("a thread that has ended is no way out of a deadlock, which names the wait and its request") {
  const Sandbox box;
  run_mpi(box, "clew record --idle 3 --timeout 120 -- mpirun -n 2 mpi_scenario threads_gone");
  CHECK_THAT(box.run("clew diagnose run.clew").out, Contains("error: deadlock: rank 0 waits in wait at faults.c:") &&
                                                        Contains("for rank 1, through its irecv at"));
}

TEST_CASE("a sendrecv must not overlap itself, nor a collective a pending receive") {
  const Sandbox box;
  record(box, "overlapping_calls");
  CHECK_THAT(box.run("clew diagnose run.clew").out, Contains("'s sendrecv at faults.c:") &&
                                                        Contains("'s allreduce at faults.c:") &&
                                                        Contains("2 errors, 0 warnings"));
}

}  // namespace
}  // namespace clew::test
