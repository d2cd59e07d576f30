// `mpirun -n K clew ...`. The oracle's tests check the answers, with threads for ranks.

#include <catch2/catch.hpp>

#include "store/formats/trace_io.hpp"
#include "tests/mpi/recorded.hpp"
#include "tests/support/faulty_run.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

void write_halo(const Sandbox& box) {
  REQUIRE(box.run("clew generate halo --processes 16 --events 40000 -o halo.clew").status == 0);
}

Outcome require_same_as_alone(const Sandbox& box, int ranks, const std::string& words) {
  CAPTURE(ranks, words);
  Outcome alone = box.run("clew " + words);
  const Outcome shared = run_mpi(box, "mpirun -n " + std::to_string(ranks) + " clew " + words);
  CAPTURE(shared.err);
  CHECK(shared.status == alone.status);
  CHECK((shared.out == alone.out));
  CHECK_THAT(shared.err, Contains(alone.err));
  return alone;
}

TEST_CASE("ranks print what one program does") {
  const int ranks = GENERATE(1, 2, 3, 8);
  const Sandbox box;
  write_halo(box);
  box.write("halo.chain", R"(
    ch echo = a: W_north <: @ R W @ b: R {assert pid(b) != pid(a);} :> W;
    expect every W starts W @ R;
    expect every W_north starts W_north @ R_north R_east wrt [W_north, R_north, R_south, R_east];
    expect every R in W_east @ R;
    expect no W_south @ R !(W);
    expect some W @ R R R R R R;
    expect paired(W_north, R_east) per peer;
    expect ordered(W_north[index < 2], W_south[index < 2]);
  )");
  CHECK_THAT(require_same_as_alone(box, ranks, "match halo.clew halo.chain --json").out, Contains("\"echo\""));
  CHECK_THAT(require_same_as_alone(box, ranks, "check halo.clew halo.chain").out, Contains("1 passed, 6 failed"));
}

TEST_CASE("ranks diagnose as one program does") {
  const Sandbox box;
  save_trace(faulty_run(2, 9, 300), box.path("faulty.clew"));
  const Outcome faulty = require_same_as_alone(box, 3, "diagnose faulty.clew --json");
  CHECK(faulty.status == 1);
  CHECK_THAT(faulty.out, Contains("wildcard-race") && Contains("buffering") && Contains("critical-path"));
  CHECK_THAT(require_same_as_alone(box, 8, "diagnose faulty.clew --ignore epoch").out, Contains(" ignored"));
  write_halo(box);
  const Outcome sound = run_mpi(box, "mpirun -n 2 clew diagnose halo.clew");
  CHECK(sound.status == 0);
  CHECK(sound.out == box.run("clew diagnose halo.clew").out);
  CHECK(sound.err.empty());
}

TEST_CASE("what ranks do not share is done once") {
  const Sandbox box;
  write_halo(box);
  CHECK(require_same_as_alone(box, 2, "match absent.clew -e W").status == 2);
  box.write("t.jsonl", R"({"pid":0,"kind":"W","msg":1})"
                       "\n"
                       R"({"pid":1,"kind":"R","msg":1})"
                       "\n");
  CHECK(require_same_as_alone(box, 2, "match t.jsonl -e 'W @ R' --count --window 5").out == "1\n");
}

TEST_CASE("ranks with commands of their own work alone") {
  const Sandbox box;
  write_halo(box);
  const std::string count = "clew match halo.clew --count -e W --limit ";
  CHECK(run_mpi(box, "mpirun -n 1 " + count + "1 : -n 1 " + count + "2 | sort").out == "1\n2\n");
  CHECK(run_mpi(box, "mpirun -n 2 " + count + "3 --alone").out == "3\n3\n");
  CHECK_THAT(run_mpi(box, "mpirun -n 2 sh -c '" + count + "3; true'").err, Contains("add --alone"));
  CHECK(run_mpi(box, "mpirun -n 2 " + count + "3").err.empty());
}

TEST_CASE("rank 0 reads a pipe alone, ranks refuse a GPU, and no verb colours its output under mpirun") {
  const Sandbox box;
  write_halo(box);
  box.run("clew convert halo.clew -o halo.jsonl; mkfifo pipe.jsonl");
  const Outcome piped =
      run_mpi(box, "cat halo.jsonl >pipe.jsonl & timeout 120 mpirun -n 2 clew match pipe.jsonl -e W --count");
  CHECK(piped.out == box.run("clew match halo.clew -e W --count").out);
  CHECK_THAT(piped.err, Contains("rank 0 does it alone"));
  CHECK_THAT(run_mpi(box, "mpirun -n 2 clew match halo.clew -e W --devices 0").err, Contains("ranks match on the CPU"));
  CHECK(run_mpi(box, "TERM=xterm mpirun -n 1 clew top halo.clew").out == box.run("clew top halo.clew").out);
}

TEST_CASE("a rank that fails ends the job, and says why") {
  const Sandbox box;
  write_halo(box);
  const std::string two_folders = "mpirun -n 1 clew match halo.clew -e W : -n 1 -wdir other clew match halo.clew -e W";
  box.run("mkdir other");
  Outcome outcome = run_mpi(box, two_folders);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains("clew, rank 1: error: ") && Contains("halo.clew"));

  box.run("clew generate halo --processes 4 --events 64 -o other/halo.clew");
  outcome = run_mpi(box, two_folders);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains("is not the one that rank 0 has"));

  std::string bytes = box.read("halo.clew");
  bytes[bytes.size() - 20] ^= 1;  // In the last block of the last column, which the chain does not read.
  box.write("other/halo.clew", bytes);
  outcome = run_mpi(box, two_folders);
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, Contains("clew, rank 1: error: ") && Contains("damaged"));

  outcome = run_mpi(box, "mpirun -n 1 clew diagnose halo.clew : -n 1 -wdir other clew diagnose halo.clew");
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, Contains("clew, rank 1: error: ") && Contains("damaged"));
}

}  // namespace
}  // namespace clew::test
