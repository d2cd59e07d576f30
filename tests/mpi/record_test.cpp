// `clew record` as a command: its surroundings, and the ways in which a run ends.

#include <catch2/catch.hpp>

#include "store/formats/trace_io.hpp"
#include "tests/mpi/recorded.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

const std::string job = "mpirun -n 2 mpi_scenario ";

/// The run in `box` ended badly after one round trip.
void check_cut_short(const Sandbox& box) {
  const Trace trace = load_trace(box.path("run.clew"));
  CHECK(!trace.data().complete);
  CHECK(pairing_of(trace) == Pairing{2});
  CHECK(box.run("wc -l <pids; for pid in $(cat pids); do ! test -e /proc/$pid || echo $pid is left; done").out ==
        "2\n");
}

TEST_CASE("input, output, arguments and exit status pass through") {
  const Sandbox box;
  box.write("job.sh", "cat; echo \"$1\"; echo complaint >&2; " + job + "ping_pong; exit 7");
  const Outcome outcome = run_mpi(box, "echo typed | clew record -o a.jsonl -- sh job.sh '[a, b] --help'");
  CHECK(outcome.status == 7);
  CHECK(outcome.out == "typed\n[a, b] --help\n");
  CHECK(outcome.err == "complaint\nclew: sh ended with status 7\nclew: wrote a.jsonl: 8 events on 2 ranks\n");
  CHECK(load_trace(box.path("a.jsonl")).data().complete);
}

TEST_CASE("a run that dies keeps its events") {
  const auto [scenario, status] = GENERATE(table<std::string, int>({{"abort", 42}, {"crash", 139}, {"killed", 137}}));
  CAPTURE(scenario);
  const Sandbox box;
  const Outcome outcome = run_mpi(box, "ulimit -c 0; clew record --timeout 120 -- " + job + scenario);
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, Contains("the trace is incomplete"));
  check_cut_short(box);
  // Rank 1 may not have got as far as its last receive.
  const Lines calls = open_calls_of(recorded_in(box));
  CHECK((std::ranges::count(calls, "0 inside abort code=42") == 1) == (scenario == "abort"));
}

TEST_CASE("a timeout stops even a run that ignores being asked") {
  const Sandbox box;
  box.write("job.sh", "trap '' TERM; " + job + "stubborn_hang; echo never");
  const Outcome outcome = run_mpi(box, "clew record --timeout 5 -- sh job.sh");
  CHECK(outcome.status == 3);
  CHECK_THAT(outcome.err, Contains("stopped sh at the timeout of 5 s"));
  CHECK_THAT(outcome.err, Contains("\n0-1  inside recv at main.c:") && Contains(", from any rank, tag 1, capacity 4"));
  check_cut_short(box);
}

TEST_CASE("a signal to clew, or the death of the launcher, stops the ranks and keeps the trace") {
  const auto [stop, status] = GENERATE(table<std::string, int>(
      {{"kill -INT $clew", 130}, {"kill -TERM $clew", 143}, {"kill -KILL $(cat launcher)", 137}}));
  CAPTURE(stop);
  const Sandbox box;
  box.write("job.sh", "echo $$ >launcher; exec " + job + "hang");
  const std::string start =
      "mkdir tmp; TMPDIR=tmp clew record --timeout 120 -- sh job.sh & clew=$!\n"
      "while ! test -e ready && kill -0 $clew; do sleep 0.05; done\n";
  CHECK(run_mpi(box, start + stop + "; wait $clew").status == status);
  check_cut_short(box);
  CHECK(std::filesystem::is_empty(box.path("tmp")));
}

TEST_CASE("mistakes are refused before the run, and nothing is written") {
  const auto [words, message] = GENERATE(table<std::string, std::string>({
      {"-o absent/a.clew -- touch ran", "cannot create absent/a.clew: No such file"},
      {"-o a.txt -- touch ran", "a.txt: a trace's name must end in"},
      {"--timeout 0 -- touch ran", "--timeout takes a number of seconds above 0"},
      {"--idle 0 -- touch ran", "--idle takes a number of seconds above 0"},
      {"-- ./absent", "cannot run ./absent: No such file"},
      {"", "COMMAND is required"},
  }));
  const Sandbox box;
  const Outcome outcome = box.run("clew record " + words);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains(message));
  CHECK(box.run("ls -A").out == ".stderr\n.stdout\n");
}

TEST_CASE("without an MPI rank, the old trace stays") {
  const Sandbox box;
  box.write("run.clew", "old");
  const Outcome outcome = box.run("clew record -- mpi_scenario without_mpi");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains("no MPI rank was recorded, so run.clew was not written"));
  CHECK(box.run("clew record -- sh -c 'exit 9'").status == 9);
  CHECK(box.read("run.clew") == "old");
}

TEST_CASE("what a rank forks or starts runs unchanged and is no process") {
  const Sandbox box;
  const Outcome outcome = run_mpi(box, "clew record -- " + job + "children");
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "from a shell\nfrom a shell\n");
  const Trace trace = load_trace(box.path("run.clew"));
  CHECK(trace.data().processes.size() == 2);
  CHECK(trace.event_count() == 10);
  CHECK(pairing_of(trace) == Pairing{2});
  CHECK(omissions_of(trace) == Lines{"2 processes that used clew.h and never called MPI_Init"});
}

TEST_CASE("of two jobs the first is kept, and the other counted") {
  const Sandbox box;
  run_mpi(box, "clew record -- sh -c '" + job + "ping_pong; " + job + "wildcards'");
  const Trace trace = load_trace(box.path("run.clew"));
  CHECK(pairing_of(trace) == Pairing{2});
  CHECK(omissions_of(trace) == Lines{"2 ranks of MPI jobs after the first"});
}

TEST_CASE("a rank whose file cannot grow runs on, and the trace says so") {
  const Sandbox box;
  const Outcome outcome = run_mpi(box, "clew record -- " + job + "outgrow_file");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, Contains("runs on, and is no longer recorded"));
  const Trace trace = recorded_in(box);
  CHECK(!trace.data().complete);
  CHECK(omissions_of(trace) == Lines{"1 ranks that stopped recording: File too large"});
  CHECK(values_of(trace, {0}, "tag").size() == 6000);
}

TEST_CASE("a record that the program overwrote is kept up to the damage") {
  const Trace trace = record("overwrite_record");
  CHECK(!trace.data().complete);
  CHECK(trace.event_count() == 8);
  CHECK_THAT(omissions_of(trace).at(0), Catch::StartsWith("1 rank 0 from where its record is damaged: rank-"));
}

TEST_CASE("the recorder is found beside a moved clew, and brings only MPI and libc") {
  const Sandbox box;
  box.run(R"sh(built=$(dirname "$(command -v clew)")/..; mkdir -p 'a b/bin' 'a b/lib'
               cp "$built/bin/clew" 'a b/bin'; ln -s 'a b/bin/clew' link; cp "$built/lib/libclew_mpi.so" .)sh");
  const Outcome alone = box.run("./link record -- true");
  CHECK(alone.status == 3);
  CHECK_THAT(alone.err, Contains("a b/lib/libclew_mpi.so is missing"));
  CHECK(box.run(R"(readelf -d libclew_mpi.so | sed -n 's/.*NEEDED.*\[\([a-z+_]*\).*/\1/p')").out == "libmpi\nlibc\n");
  CHECK(run_mpi(box, "mv libclew_mpi.so 'a b/lib' && ./link record -- " + job + "ping_pong").status == 0);
}

TEST_CASE("the command keeps the user's LD_PRELOAD and cores") {
  const Sandbox box;
  CHECK_THAT(box.run("LD_PRELOAD=libm.so.6 clew record -- printenv LD_PRELOAD").out,
             Catch::EndsWith("/libclew_mpi.so:libm.so.6\n"));
  const std::string cores = "grep Cpus_allowed: /proc/self/status";
  CHECK(box.run("OMP_PROC_BIND=true clew record -- " + cores).out == box.run(cores).out);
}

}  // namespace
}  // namespace clew::test
