// The MPI programs of examples/, each with its bug and without.

#include <catch2/catch.hpp>

#include "tests/mpi/recorded.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

Outcome check_example(const Sandbox& box, const std::string& name) {
  return box.run("clew check --strict run.clew '" CLEW_SOURCE_DIR "/examples/" + name + ".chain'");
}

TEST_CASE("the example's chain fails on the bug and passes on its fix") {
  const auto [program, result, status] = GENERATE(table<std::string, std::string, int>(
      {{"task_counter", "pi = 9.424778\n", 1}, {"task_counter_fixed", "pi = 3.141593\n", 0}}));
  const Sandbox box;
  CHECK(run_mpi(box, "clew record --timeout 120 -- mpirun -n 4 " + program).out == result);
  CHECK(check_example(box, "task_counter").status == status);
  CHECK(diagnosed_rules(box).empty());
}

TEST_CASE("the examples of whole-program patterns fail on their bug and pass on its fix") {
  const auto [name, ranks, wrong, right, fault] =
      GENERATE(table<std::string, std::string, std::string, std::string, std::string>(
          {{"scatter_gather", "4", "highest load = 30\n", "highest load = 20\n",
            "the root waits for every bid: 6 of 6"},
           {"hypercube_search", "9", "sum = 14738, after 30 hops\n", "sum = 14738, after 21 hops\n",
            "edge of the cube: stray has 12 matches"},
           {"gauss", "4", "determinant = 65536.000\n", "determinant = 17.000\n", "(0) does not precede Step"}}));
  const Sandbox box;
  const std::string recording = "clew record --timeout 120 -- mpirun -n " + ranks + " " + name;
  CHECK(run_mpi(box, recording).out == wrong);
  CHECK_THAT(check_example(box, name).out, Contains(fault) && Contains(" passed, 1 failed"));
  CHECK(run_mpi(box, recording + "_fixed").out == right);
  CHECK(check_example(box, name).status == 0);
}

TEST_CASE("the ring example hangs with long blocks and needs buffering with short ones, and its fix does neither") {
  const auto [program, rules, status] = GENERATE(table<std::string, std::string, int>(
      {{"ring_shift", "deadlock", 1}, {"ring_shift 10", "buffering", 0}, {"ring_shift_fixed", "", 0}}));
  const Sandbox box;
  run_mpi(box,
          std::string("clew record --timeout 120 ") + (status == 1 ? "--idle 3" : "") + " -- mpirun -n 3 " + program);
  CHECK(diagnosed_rules(box) == rules);
  CHECK(box.run("clew diagnose run.clew").status == status);
  CHECK(check_example(box, "ring_shift").status == status);
}

TEST_CASE("the farm example has a race, and its fix has none") {
  const std::string counts = "168 135 127 120 119 114 117 107 110 112 106 103\n";
  const Sandbox box;
  CHECK(run_mpi(box, "clew record --timeout 120 -- mpirun -n 4 row_farm_fixed").out == counts);
  CHECK(diagnosed_rules(box).empty());
  CHECK(check_example(box, "row_farm").status == 0);

  // The race is found also in a run that it does not spoil.
  const bool is_spoilt = run_mpi(box, "clew record --timeout 120 -- mpirun -n 4 row_farm").out != counts;
  CHECK(diagnosed_rules(box) == "wildcard-race");
  CHECK(check_example(box, "row_farm").status == (is_spoilt ? 1 : 0));
}

}  // namespace
}  // namespace clew::test
