#include <catch2/catch.hpp>

#include "tests/support/shell.hpp"

namespace clew::test {
namespace {

using Catch::Contains;
using Catch::StartsWith;

TEST_CASE("help lists the commands, and each has an example") {
  const Sandbox box;
  const Outcome help = box.run("clew --help");
  CHECK(help.status == 0);
  for (const std::string& verb : std::vector<std::string>{"info", "convert", "generate"}) {
    CHECK_THAT(help.out, Contains("\n  " + verb));
    CHECK_THAT(box.run("clew " + verb + " --help").out, Contains("Example:\n  clew " + verb));
  }
  CHECK_THAT(box.run("clew --version").out, Catch::Matches("clew [0-9.]+\nengines: cpu(, cuda.*)?(; a wide build)?\n"));
}

TEST_CASE("bad usage is exit 2, with the cause") {
  const Sandbox box;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "Usage: clew"},
      {"inf", "there is no command 'inf'"},
      {"info", "TRACE is required"},
      {"info a.clew --jsn", "--jsn"},
      {"info a.clew", "cannot open a.clew: No such file"},
      {"info a.txt", "a.txt: a trace's name must end in .clew"},
      {"match a.chain a.clew", "the trace comes first, and then a.chain"},
      {"record -o a.clew mpirun -n 2 true", "the program and its options follow --"},
      {"convert -o a.clew --", "IN is required"},
      {"generate ring --processes 4 --events 32 -o a.clew", "'ring'"},
      {"generate halo --processes 4 --events 31 -o a.clew", "31 are too few"},
      {"generate halo --processes 4 --events -32 -o a.clew", "--events takes a whole number"},
      {"generate halo --processes 4x --events 32 -o a.clew", "--processes takes a whole number"},
      {"generate halo --processes 4 --events 32.5 -o a.clew", "not '32.5'"},
      {"generate halo --processes 4 --events 2e9 -o missing/a.clew", "cannot create missing/a.clew"}};
  for (const auto& [words, cause] : cases) {
    const Outcome outcome = box.run("clew " + words);
    INFO(words);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, Contains(cause));
  }
}

TEST_CASE("counts may be written as powers of ten") {
  CHECK_THAT(Sandbox().run("clew generate halo --processes 4 --events 1e3 -o a.clew && clew info a.clew --json").out,
             Contains(R"("events":992,)"));
}

TEST_CASE("words after -- are taken as they are") {
  const Sandbox box;
  box.write("-a.jsonl", R"({"pid":0,"kind":"U"})");
  box.write("b.jsonl", R"({"pid":0,"kind":"M"})");
  CHECK_THAT(box.run("clew convert b.jsonl -o c.jsonl -- -a.jsonl && cut -c18 c.jsonl").out, StartsWith("M\nU\n"));
  CHECK_THAT(box.run("clew info -- -a.jsonl").out, StartsWith("processes   1"));
  CHECK_THAT(box.run("clew convert -o c.clew -- '[a,b]'").err, Contains("[a,b]: "));
}

}  // namespace
}  // namespace clew::test
