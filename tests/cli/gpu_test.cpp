// --devices, --gpu-memory, and the CUDA engine as a user meets it.

#include "tests/support/gpu.hpp"

#include <fmt/format.h>

#include <catch2/catch.hpp>

#include "store/base/error.hpp"
#include "store/sharded/place.hpp"
#include "tests/cli/pty.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

uint64_t statistic(const Outcome& outcome, const std::string& name) {
  const size_t at = outcome.err.find('"' + name + "\":");
  REQUIRE(at != std::string::npos);
  return std::stoull(outcome.err.substr(at + name.size() + 3));
}

/// Uses the sweep, blocks, the backtracker with its memo, a sort, a scan, and listing.
struct HaloWithChains : Sandbox {
  HaloWithChains() {
    run("clew generate halo --processes 256 --events 3e7 -o t.clew");
    write("t.chain", R"(ch hops = W @ R W @ R W @ R;
ch answered = W_south {x = rpid(W);} R_north {assert spid(R) == x;} wrt [W_south, R_north];
ch keyed = W_north[pid % 16 == 1] R wrt [W_north[pid % 16 == 1], R_north[pid % 16 == 1]] per peer;
ch looping = a: W_east[index % 64 < 8] @ R+ b: W {assert rpid(b) == spid(a);};
expect count(hops) == 0; expect no answered; expect count(keyed) == 0; expect no looping;
expect every R_west in looping;
expect paired(W_north[pid < 9], R_north[pid < 8]);
)");
  }
};

TEST_CASE("--devices and --gpu-memory refuse what they cannot mean") {
  const Sandbox box;
  box.run("clew generate halo --processes 4 --events 32 -o t.clew");
  std::string many = "0";
  for (int entry = 1; entry < 65; ++entry) many += ",0";
  const auto [flags, message] = GENERATE_COPY(table<std::string, std::string>({
      {"--devices 0,,1", "--devices takes numbers with commas between, such as 0,1, not '0,,1'"},
      {"--devices=-1", "not '-1'"},
      {"--devices 1e12", "there is no GPU 1000000000000"},
      {"--devices " + many, "--devices takes at most 64 entries"},
      {"--gpu-memory lots", "--gpu-memory takes a whole size, such as 500MB or 8GiB, not 'lots'"},
      {"--gpu-memory=-8GiB", "not '-8GiB'"},
      {"--gpu-memory 99999999999999GiB", "not '99999999999999GiB'"},
      {"--gpu-memory 8", "--gpu-memory takes 1MiB or more"},
      {"--gpu-memory 1GB --engine cpu", "do not go with --engine cpu"},
      {"--devices 0 --window 10", "do not go with --follow or --window"},
  }));
  const Outcome outcome = box.run(capped(512) + "clew match t.clew -e W " + flags);
  CAPTURE(flags);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains(message));
}

TEST_CASE("--devices and --gpu-memory never fall back to the CPU") {
  const Sandbox box;
  box.run("clew generate halo --processes 4 --events 32 -o t.clew");
  const std::string flags = GENERATE("--devices 0", "--gpu-memory 1GiB");
  const Outcome outcome = box.run("CUDA_VISIBLE_DEVICES= clew match t.clew -e W " + flags);
  CHECK(outcome.status == 3);
  CHECK_THAT(outcome.err, Contains("the CUDA engine cannot run"));
}

#ifdef CLEW_CUDA
// store/base/portable.hpp says what would come of it.
TEST_CASE("no lambda is compiled by two CUDA units") {
  const std::string lambdas = "nm \"$(command -v clew)\" | grep -o '_ZN.*__nv_hdl_helper.*fp_copier.*' | sort";
  const Sandbox box;
  REQUIRE_FALSE(box.run(lambdas).out.empty());
  CHECK(box.run(lambdas + " | uniq -d | c++filt").out.empty());
}
#endif

TEST_CASE("a trace on several places, or larger than the GPU's memory, gives the CPU's answers", "[gpu]") {
  require_gpu();
  const HaloWithChains box;
  const std::vector<std::string> commands{"clew check t.clew t.chain", "clew match t.clew t.chain --json",
                                          "clew top t.clew t.chain --chain hops --by kind,name"};
  for (const std::string& command : commands) {
    const Outcome expected = box.run(command + " --engine cpu");
    REQUIRE(expected.status < 2);
    REQUIRE(expected.out.size() > 100);
    for (const std::string flags : {"--devices 0,0,0", "--gpu-memory 64MiB", "--gpu-memory 96MiB --devices 0,0"}) {
      const Outcome outcome = box.run(fmt::format("{} --stats {}", command, flags));
      CAPTURE(command, flags, outcome.err);
      CHECK(outcome.status == expected.status);
      CHECK((outcome.out == expected.out));
      const bool capped = flags.starts_with("--gpu-memory");
      CHECK((statistic(outcome, "spilled_bytes") > 100'000'000) == capped);
      if (capped) CHECK(statistic(outcome, "gpu_bytes") <= std::stoull(flags.substr(13)) << 20);
    }
  }
  const Outcome cramped = box.run("clew check t.clew t.chain --gpu-memory 1MiB");
  CHECK(cramped.status == 3);
  CHECK_THAT(cramped.err, Contains("--gpu-memory is too small"));
  CHECK_THAT(box.run("clew check t.clew t.chain --devices 0,63").err, Contains("there is no GPU 63"));
}

TEST_CASE("a small trace is listed and checked in the least room", "[gpu]") {
  require_gpu();
  const Sandbox box;
  box.run("clew generate halo --processes 16 --events 1e5 -o t.clew");
  const std::string command =
      GENERATE("clew match t.clew -e 'W @ R'", "clew check t.clew -e 'expect every R in W @ R'");
  const Outcome outcome = box.run(command + " --gpu-memory 1MiB");
  CAPTURE(command, outcome.err);
  CHECK(outcome.status == 0);
  CHECK((outcome.out == box.run(command + " --engine cpu").out));
}

TEST_CASE("the REPL keeps the trace on the GPU, and Ctrl-C stops a kernel", "[gpu]") {
  require_gpu();
  const Sandbox box;
  box.run("clew generate halo --processes 4 --events 1000 -o h.clew");
  Pty terminal(box, "clew repl h.clew --budget 1e16");
  CHECK_THAT(terminal.read_until("clew> "), Contains("with the cuda engine"));
  terminal.type("{n = 0;} (_ {n = n + 1;} | _ {n = n + 2;})+ {assert n < 0;}\n");
  terminal.read_until("\n");
  terminal.wait_until_busy();
  terminal.type("\x03");
  CHECK_THAT(terminal.read_until("clew> "), Contains("interrupted"));
  terminal.type("W @ R\n");
  CHECK_THAT(terminal.read_until(" matches"), Contains("496 matches"));
}

// No other test can use the GPU meanwhile, so this is a CTest test of its own.
TEST_CASE("on a GPU that another program has filled, cuda ends with the cause or spills", "[.][fills_the_card]") {
  require_gpu();
  const Sandbox box;
  box.run("clew generate halo --processes 256 --events 4e8 -o t.clew");
  const std::string match = "clew match t.clew -e 'W @ R W @ R' ";
  const std::string count = box.run(match + "--count --engine cpu").out;
  for (const size_t megabytes_left : {0, 2'000}) {
    const sharded::PlaceRef gpu = sharded::gpu_place(sharded::DeviceId{0});
    std::vector<Buffer<std::byte>> taken;
    {
      const sharded::PlaceRef other = sharded::gpu_place(sharded::DeviceId{0});
      const Buffer<std::byte> left = other->allocate<std::byte>(megabytes_left << 20);
      for (size_t size = size_t{1} << 36; size >= size_t{1} << 20;) try {
          taken.push_back(gpu->allocate<std::byte>(size));
        } catch (const LimitError&) {
          size /= 2;
        }
    }
    gpu->wait();
    box.write("out.csv", "old");
    const Outcome outcome = box.run(match + "--engine cuda --stats --limit 10 -o out.csv");
    CAPTURE(megabytes_left, outcome.err);
    CHECK(outcome.status == (megabytes_left == 0 ? 3 : 0));
    CHECK((box.read("out.csv") == "old") == (megabytes_left == 0));
    if (megabytes_left == 0) CHECK_THAT(outcome.err, Contains("memory"));
    if (megabytes_left != 0) CHECK(statistic(outcome, "spilled_bytes") > 0);
    CHECK(box.run(match + "--count --threads 1").out == count);
  }
}

}  // namespace
}  // namespace clew::test
