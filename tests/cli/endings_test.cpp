// A full disk, a read-only folder, a closed pipe, Ctrl-C and a full GPU, for every verb that writes a file.

#include <unistd.h>

#include <catch2/catch.hpp>
#include <csignal>

#include "store/wire/record.hpp"
#include "tests/support/shell.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

struct WritingVerb {
  std::string command;
  std::string output;
};

const std::vector<WritingVerb> writing_verbs{
    {"clew record -o out/a.clew -- sh -c 'ln -s \"$PWD\"/rank-0 $CLEW_RECORD_FOLDER'", "out/a.clew"},
    {"clew generate halo --processes 4 --events 1e4 -o out/a.clew", "out/a.clew"},
    {"clew convert t.clew -o out/a.jsonl.gz", "out/a.jsonl.gz"},
    {"clew convert t.clew --around 0,99 --radius 30 -o out/a.dot", "out/a.dot"},
    {"clew match t.clew -e 'W @ R' -o out/a.csv", "out/a.csv"},
    {"clew view t.clew -o out/a.html", "out/a.html"},
    {"clew check t.clew -e 'expect no W @ R;' --junit out/a.xml", "out/a.xml"},
    {"clew check t.clew -e 'expect no W @ R;' --html out/a.html", "out/a.html"}};

/// A trace t.clew, the file that a rank leaves, an old output in out/, and tmp/ as TMPDIR.
class OutputBox : public Sandbox {
 public:
  explicit OutputBox(std::string output) : output_(std::move(output)) {
    Sandbox::run("mkdir out tmp; clew generate halo --processes 4 --events 1e4 -o t.clew");
    write(output_, "old");
    wire::FileHeader header{};
    header.magic = wire::magic;
    header.version = wire::version;
    header.stage = wire::Stage::Finalized;
    header.identity.world_size = 1000;
    header.checksum = header.identity.checksum();
    write("rank-0", {reinterpret_cast<const char*>(&header), sizeof header});
  }

  Outcome attempt(const std::string& command) const { return run("export TMPDIR=tmp\n" + command); }

  /// Starts `command`, and presses Ctrl-C once the shell command `begun` succeeds.
  Outcome interrupt(const std::string& command, const std::string& begun) const {
    return attempt("env --default-signal=INT " + command + " & clew=$!\nuntil " + begun +
                   " || ! kill -0 $clew; do sleep 0.01; done; kill -INT $clew; wait $clew");
  }

  void check_untouched() const {
    CHECK(read(output_) == "old");
    CHECK(run("find out tmp -mindepth 1").out == output_ + '\n');
  }

 private:
  std::string output_;
};

TEST_CASE("a full disk is exit 3, and the old file stays") {
  for (const auto& [command, output] : writing_verbs) {
    INFO(command);
    const OutputBox box(output);
    // The messages go through a pipe, which the cap does not hold for.
    const Outcome cut = box.attempt("(ulimit -f 1; " + command + " >/dev/null; echo status $?) 2>&1 | cat");
    CHECK_THAT(cut.out, Contains("cannot write " + output + ": File too large\nstatus 3"));
    if (command.starts_with("clew record")) {
      CHECK_THAT(cut.out, Contains("the ranks' files stay in "));
      CHECK(box.run("clew info out/a.clew.live && rm -r out/a.clew.live tmp/*").status == 0);
    }
    box.check_untouched();

    const Outcome full = box.attempt(("ln -sf /dev/full " + output + "; ").append(command));
    CHECK(full.status == 3);
    CHECK_THAT(full.err, Contains("cannot write " + output + ": No space left"));
  }
}

TEST_CASE("a full standard output is exit 3") {
  const OutputBox box("out/a");
  for (const std::string words : {"info t.clew", "info t.clew --json", "match t.clew -e W", "--version"}) {
    const Outcome outcome = box.run("clew " + words + " >/dev/full");
    INFO(words);
    CHECK(outcome.status == 3);
    CHECK_THAT(outcome.err, Contains("cannot write to standard output: No space left"));
  }
}

TEST_CASE("a TMPDIR that is full or missing is exit 3") {
  const OutputBox box("out/a.csv");
  const std::string convert = "clew convert t.clew.gz -o out/a.csv";
  box.run("gzip t.clew");
  for (const std::string prefix : {"ulimit -f 1; ", "TMPDIR=missing "}) {
    const Outcome outcome = box.attempt(prefix + convert);
    CHECK(outcome.status == 3);
    CHECK_THAT(outcome.err, Contains("t.clew.gz") && Contains("TMPDIR chooses"));
    box.check_untouched();
  }
}

TEST_CASE("a read-only folder is exit 2, before any work") {
  // Root may write anywhere, unless it gives that up. Where it cannot, /proc refuses even root.
  const std::string obeying = geteuid() == 0 ? "setpriv --bounding-set=-dac_override --inh-caps=-all " : "";
  const bool obeys = Sandbox().run("mkdir -m 555 a && " + obeying + "test ! -w a").status == 0;
  for (const auto& [command, output] : writing_verbs) {
    INFO(command);
    const OutputBox box(output);
    const std::string locking = obeys ? "chmod 555 out; " + obeying : "mv out kept; ln -s /proc out; ";
    const Outcome outcome = box.attempt(locking + command);
    box.run(obeys ? "chmod 755 out" : "rm out; mv kept out");
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, Contains("cannot create " + output + ": "));
    box.check_untouched();
  }
}

TEST_CASE("a closed pipe ends the program quietly") {
  // Descriptor 4 is a pipe whose one reader has gone.
  const std::string closed = "mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; trap '' PIPE; exec ";
  for (const auto& [command, output] : writing_verbs) {
    INFO(command);
    const OutputBox box(output);
    box.run("ln -sf /dev/fd/4 " + output);
    const Outcome outcome = box.attempt(closed + command);
    CHECK(outcome.status == 128 + SIGPIPE);
    CHECK_THAT(outcome.err, !Contains("error"));
    if (command.starts_with("clew record")) box.run("rm -r out/a.clew.live tmp/*");
    CHECK(box.run("find out tmp -mindepth 1").out == output + '\n');
  }
  const OutputBox box("out/a");
  const Outcome outcome = box.attempt("gzip t.clew; " + closed + "clew info t.clew.gz --json >&4");
  CHECK(outcome.status == 128 + SIGPIPE);
  CHECK(outcome.err.empty());
  box.check_untouched();
}

TEST_CASE("Ctrl-C while a trace is unpacked leaves nothing behind") {
  for (const auto& [command, output] : writing_verbs) {
    const size_t trace = command.find(" t.clew");
    if (trace == std::string::npos) continue;
    INFO(command);
    const OutputBox box(output);
    // The data of this pipe never comes.
    const std::string waiting = std::string(command).replace(trace, 7, " pipe.clew.gz") + " 3<>pipe.clew.gz";
    box.run("mkfifo pipe.clew.gz");
    CHECK(box.interrupt(waiting, "test -e tmp/*/pipe.clew").status == 128 + SIGINT);
    box.check_untouched();
  }
}

TEST_CASE("Ctrl-C while a file is written leaves the old one") {
  const OutputBox box("out/a.jsonl.gz");
  box.run("clew generate halo --processes 4 --events 1e7 -o t.clew");  // Its rows take seconds to compress.
  for (const std::string words : {"generate halo --processes 4 --events 1e7", "convert t.clew", "match t.clew -e _"}) {
    INFO(words);
    CHECK(box.interrupt("clew " + words + " -o out/a.jsonl.gz", "test -s out/.clew-*").status == 128 + SIGINT);
    box.check_untouched();
  }
}

TEST_CASE("Ctrl-C before a rank has started leaves the old trace") {
  const OutputBox box("out/a.clew");
  const std::string command = "clew record -o out/a.clew -- sh -c 'touch begun; exec sleep 600'";
  CHECK(box.interrupt(command, "test -e begun").status == 128 + SIGINT);
  box.check_untouched();
}

#ifdef CLEW_CUDA
TEST_CASE("on a GPU with no memory left, auto takes the CPU, and cuda ends with the cause") {
  const Sandbox box;
  box.run("clew generate halo --processes 4 --events 32 -o t.clew; clew convert t.clew -o t.jsonl; mkdir out");
  const Outcome left_asleep = box.run("clew_on_full_gpu match t.clew -e 'W @ R' --count");
  CHECK(left_asleep.out + left_asleep.err == "16\n");
  const Outcome fallen_back = box.run("echo 'W @ R' | clew_on_full_gpu repl t.clew");
  CHECK_THAT(fallen_back.out, Contains("16 matches"));
  CHECK_THAT(fallen_back.err, Contains("does not fit the GPU's memory, so the CPU engine runs"));

  const auto [words, output] =
      GENERATE(table<std::string, std::string>({{"match t.clew -e W -o", "out/a.csv"},
                                                {"check t.clew -e 'expect some W' --junit", "out/a.xml"},
                                                {"view t.clew -e W -o", "out/a.html"},
                                                {"convert t.jsonl -o", "out/a.clew"}}));
  box.write(output, "old");
  const Outcome outcome = box.run("clew_on_full_gpu " + words + " " + output + " --engine cuda");
  CAPTURE(words);
  CHECK(outcome.status == 3);
  CHECK_THAT(outcome.err, Contains("the GPU's memory is too small for this work; --engine cpu does not need it"));
  CHECK(box.run("find out -type f -exec cat {} +").out == "old");
}
#endif

}  // namespace
}  // namespace clew::test
