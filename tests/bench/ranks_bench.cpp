// Times whole processes on a halo file, and diagnose also on one with a recording's attributes: one program beside 2
// and 4 ranks, each on one thread, and then a listing on all threads. It fails if the ranks print anything else than
// one program. Run it after `. scripts/mpi_env.sh`.

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "store/formats/halo.hpp"
#include "store/formats/trace_io.hpp"
#include "tests/bench/measure.hpp"
#include "tests/bench/recorded_halo.hpp"
#include "tests/support/shell.hpp"

namespace clew::bench {
namespace {

constexpr uint32_t processes = 1024;
constexpr unsigned rounds = 5;

constexpr std::array questions = {
    "match --count -e 'W @ R'",
    "match --count -e 'W @ R W @ R W @ R'",
    "match --count -e 'W_north R_south wrt [W_north, R_south, R_east]'",
    "match --count -e 'W_south {x = rpid(W);} R_north {assert spid(R) == x;} wrt [W_south, R_north]'",
    "match --count -e 'a: W @ R W @ b: R {assert pid(b) == pid(a);}'",
    "check -e 'expect every R in W_east @ R'",
    "match --json -e 'W @ R W @ R W @ R'"};

/// Gives a hash of the output, and sets the peak memory of the command's largest process.
Counter command_counter(const test::Sandbox& folder, const std::string& command, double& megabytes) {
  return [&folder, command, &megabytes] {
    const pid_t child = fork();  // So that only this command's processes count.
    if (child == 0) std::_Exit(folder.run(command + " >answer").status > 1 ? 1 : 0);
    int status = 0;
    rusage usage{};
    if (wait4(child, &status, 0, &usage) != child || status != 0) throw MachineError(command + " failed");
    megabytes = 1024e-6 * static_cast<double>(usage.ru_maxrss);
    return std::stoull(folder.run("cksum answer").out);
  };
}

bool compare_ranks(const test::Sandbox& folder, const std::string& question, const std::string& rest) {
  const std::string command = "clew " + question + rest + " --threads 1";
  std::array<double, 3> megabytes{};
  const std::vector<Timing> timings = time_in_turn(
      {command_counter(folder, command, megabytes[0]), command_counter(folder, "mpirun -n 2 " + command, megabytes[1]),
       command_counter(folder, "mpirun -n 4 " + command, megabytes[2])},
      rounds);
  const bool same = timings[0].matches == timings[1].matches && timings[0].matches == timings[2].matches;
  fmt::print("{:9.0f} {:9.0f} {:9.0f} {:9.0f} {:9.2f}  {}{}\n", timings[0].median_ms, timings[1].median_ms,
             timings[2].median_ms, megabytes[0], megabytes[2] / megabytes[0], question,
             same ? "" : "  THE ANSWERS DIFFER");
  return same;
}

void time_listing(const test::Sandbox& folder) {
  const std::string command = "clew match halo.clew --engine cpu -e 'W @ R' ";
  const Counter listing = [&] { return folder.run(command + "--json >/dev/null").status; };
  const Timing timing = time_in_turn({listing}, rounds).front();
  if (timing.matches != 0) throw MachineError("the listing failed");
  fmt::print("W @ R as JSON to /dev/null: {:.1f} million matches a second\n",
             1e-3 * std::stod(folder.run(command + "--count").out) / timing.median_ms);
}

/// In a process of its own, since the commands would inherit this one's peak memory.
void write_recorded_halo(const test::Sandbox& folder, uint64_t events) {
  const pid_t child = fork();
  if (child == 0) {
    save_trace(as_recorded(generate_halo(processes, events)), folder.path("recorded.clew"));
    std::_Exit(0);
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) throw MachineError("cannot write recorded.clew");
}

bool run(uint64_t events) {
  const test::Sandbox folder;
  write_recorded_halo(folder, events);
  folder.run(fmt::format("clew generate halo --processes {} --events {} -o halo.clew", processes, events));
  fmt::print("{:>9} {:>9} {:>9} {:>9} {:>9}  question\n", "alone ms", "2 ranks", "4 ranks", "alone MB", "1 of 4");
  bool agree = true;
  for (const char* question : questions) agree = compare_ranks(folder, question, " halo.clew --engine cpu") && agree;
  for (const char* question : {"diagnose halo.clew", "diagnose recorded.clew"})
    agree = compare_ranks(folder, question, "") && agree;
  time_listing(folder);
  return agree;
}

}  // namespace
}  // namespace clew::bench

int main(int argc, char** argv) { return clew::bench::run_on_events("bench_ranks", argc, argv, clew::bench::run); }
