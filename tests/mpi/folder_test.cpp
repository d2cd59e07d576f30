// The folder of a run as users keep it: made by hand, on several machines, old, or damaged.

#include <catch2/catch.hpp>
#include <cstring>

#include "store/formats/recording.hpp"
#include "store/wire/record.hpp"
#include "tests/mpi/recorded.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

/// Puts the recording of `sampler` into run/, with rank 1's file as rank-1.
void copy_fixture(const Sandbox& box) {
  std::filesystem::copy(CLEW_SOURCE_DIR "/tests/mpi/version_2", box.path("run"));
}

/// Rank 1's file with its one checksum taken out, and where that stood.
std::pair<std::string, size_t> unsealed_rank(const Sandbox& box) {
  std::string bytes = box.read("run/rank-1");
  const size_t seal = bytes.find_last_not_of('\0') / sizeof(wire::Word) * sizeof(wire::Word) - 8;
  std::memset(&bytes[seal], 0, 12);
  std::memset(&bytes[offsetof(wire::FileHeader, seals)], 0, sizeof(uint32_t));
  return {bytes, seal};
}

TEST_CASE("two variables record a run, and any verb opens its folder") {
  const Sandbox box;
  REQUIRE(run_mpi(box, "mpirun -n 2 " + by_hand + "mpi_scenario wildcards && mv run 'my run.d'").status == 0);
  check_whole(recorded_in(box, "my run.d"), 3);
  CHECK(box.run("clew match 'my run.d/' --count -e 'W @ R[site == \"messages.c:*\"]'").out == "3\n");
  CHECK(box.run("touch 'my run.d/requests'; clew match my* --count -e U_post").out == "2\n");
}

TEST_CASE("ranks whose clocks differ get one time, on which no receive stands before its send") {
  const Sandbox box;
  const std::string rank = by_hand + "mpi_scenario completions";
  const std::string skew = GENERATE("0", "-30", "30");
  REQUIRE(run_mpi(box, "mpirun -n 1 " + rank + " : -n 1 env SKEW=" + skew + ' ' + rank).status == 0);
  CHECK(box.run("clew match run --count -e 'W @ R {assert time(R) >= time(W) && time(R) - time(W) < 20s;}'").out ==
        "378\n");
  CHECK(box.run("clew match run --count -e '_[time > 100s]'").out == "0\n");
}

TEST_CASE("a folder of version 2 opens") {
  const Sandbox box;
  copy_fixture(box);
  const Trace trace = recorded_in(box, "run");
  CHECK(trace.data().complete);
  CHECK(pairing_of(trace) == Pairing{2});
  CHECK(calls_of(trace, {0}) == "W_issend R_irecv W_reduce M_alltoallv R_alltoallv");
  CHECK(values_of(trace, {1}, "root") == Values{absent, absent, 1, absent, absent});
  CHECK(names_of(trace, {1}, "reduction")[2] == "MPI_MAX");
  CHECK(open_calls_of(trace) == Lines{"1 posted irecv capacity=4 comm=0 peer=0 posted_events=0 receiving=1 tag=2"});
  CHECK(box.run("clew match run --count -e 'W_ball[site == \"app+0x*\"] @ R[any_tag == 1]'").out == "2\n");
}

TEST_CASE("a flag that no event of a recording has draws no warning, but a value does") {
  const Sandbox box;
  copy_fixture(box);
  const Outcome flags =
      box.run("clew check --strict run -e 'expect no _[truncated == 1 || cancelled == 1 || failed == 1]'");
  CHECK(flags.status == 0);
  CHECK_THAT(flags.err, !Contains("no event of the trace has"));
  CHECK_THAT(box.run("clew check run -e 'expect no _[window == 1]'").err,
             Contains("no event of the trace has 'window'"));
}

TEST_CASE("a file of another version, or with a damaged header, is refused by name") {
  const auto [offset, message] = GENERATE(table<size_t, std::string>({
      {offsetof(wire::FileHeader, magic), "run/rank-1: this is no record of a rank"},
      {offsetof(wire::FileHeader, version), "run/rank-1: the record has version 3, and this Clew reads version 2"},
      {offsetof(wire::FileHeader, identity.rank), "run/rank-1: its header is damaged"},
  }));
  const Sandbox box;
  copy_fixture(box);
  std::string bytes = box.read("run/rank-1");
  bytes[offset] ^= 1;
  box.write("run/rank-1", bytes);
  const Outcome outcome = box.run("clew info run");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains(message));
}

TEST_CASE("any changed or missing word of a rank's records is reported") {
  const Sandbox box;
  copy_fixture(box);
  const std::string whole = box.read("run/rank-1");
  const auto is_reported = [&](const std::string& bytes) {
    box.write("run/rank-1", bytes);
    const Trace trace = read_recording(box.path("run"), RunEnd::ByItself).value();
    const auto names_file = [](const Omission& loss) {
      return loss.reason.find("rank-1 at byte") != std::string::npos;
    };
    return !trace.data().complete && std::ranges::any_of(trace.data().omissions, names_file);
  };
  for (size_t at = wire::block_size; at <= whole.find_last_not_of('\0'); at += sizeof(wire::Word)) {
    CAPTURE(at);
    std::string changed = whole;
    changed[at + at / 4 % 4] ^= static_cast<char>(1 << at / 16 % 8);
    REQUIRE(is_reported(changed));
    if (at % 64 == 0) REQUIRE(is_reported(whole.substr(0, at)));
  }
}

TEST_CASE("records that no checksum covers yet may be anything") {
  const Sandbox box;
  copy_fixture(box);
  const auto [unsealed, seal] = unsealed_rank(box);
  box.write("run/rank-1", unsealed);
  REQUIRE(recorded_in(box, "run").data().complete);
  int noticed = 0;
  for (size_t at = wire::block_size; at < seal; at += 3) {
    std::string changed = unsealed;
    changed[at] ^= static_cast<char>(at % 5 == 0 ? 0xff : 1 << at / 4 % 8);
    box.write("run/rank-1", changed);
    try {
      noticed += read_recording(box.path("run"), RunEnd::ByItself)->data().complete ? 0 : 1;
    } catch (const Error&) {
      ++noticed;
    }
  }
  CHECK(noticed > 30);
}

TEST_CASE("a rank that claims too many calls is exit 3") {
  const Sandbox box;
  copy_fixture(box);
  const auto word = [](wire::Type type, uint32_t value) {
    return value << wire::type_bits | static_cast<uint32_t>(type);
  };
  const std::array calls_of_other_threads{word(wire::Type::Wide, UINT32_MAX >> wire::value_bits),
                                          word(wire::Type::Skip, UINT32_MAX)};
  box.write("run/rank-1", unsealed_rank(box).first.insert(wire::block_size + sizeof(wire::ChunkHeader),
                                                          reinterpret_cast<const char*>(&calls_of_other_threads),
                                                          sizeof calls_of_other_threads));
  const Outcome outcome = box.run(capped(800) + "clew info run");
  CHECK(outcome.status == 3);
  CHECK_THAT(outcome.err, Contains("at most 4,294,967,295 MPI calls"));
}

TEST_CASE("if the trace cannot be written, the ranks' files stay") {
  const Sandbox box;
  const Outcome outcome = run_mpi(box, R"(mkdir out tmp
    TMPDIR=tmp clew record -o out/a.clew -- sh -c 'mpirun -n 2 mpi_scenario ping_pong; mv out gone')");
  CHECK(outcome.status != 0);
  CHECK_THAT(outcome.err, Contains("the ranks' files stay in "));
  CHECK(box.run("clew match tmp/clew-* --count -e 'W @ R'").out == "2\n");
}

}  // namespace
}  // namespace clew::test
