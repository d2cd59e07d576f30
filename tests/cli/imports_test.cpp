// `import`, and the patterns of the built-in library.

#include <catch2/catch.hpp>

#include "tests/cli/with_trace.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

TEST_CASE("an import brings in the definitions that are used, each with its own place") {
  const WithTrace box({"W#1 U", "R#1"});
  box.run("mkdir lib");
  box.write("lib/base.chain",
            "\xEF\xBB\xBF"
            "event sent = W;\r\nch unused = no_such_event;\r\nexpect no W; // not run");
  box.write("lib/more.chain", "import \"base.chain\";\n\nch relay = sent @ R W;");
  const Outcome outcome =
      box.ask("check", "import \"lib/more.chain\";\nimport \"lib/base.chain\";\nexpect every sent starts relay;");
  CHECK_THAT(outcome.out, Catch::StartsWith("p.chain:3:1: error") && Contains("at lib/more.chain:3:21") &&
                              Contains("0 passed, 1 failed"));
  CHECK(box.ask("match --chain relay --count", "import \"lib/more.chain\";").out == "0\n");

  box.write("open.chain", "ch a = W");
  box.write("round.chain", "import \"p.chain\";");
  CHECK_THAT(box.ask("match", "import \"open.chain\"; ch b = R;").err,
             Catch::StartsWith("open.chain:1:9: error: expected `;`"));
  CHECK_THAT(box.ask("match", "import \"round.chain\";").err,
             Contains("round.chain:1:8: error: p.chain imports itself"));
  CHECK_THAT(box.ask("match", "import \"rign\";").err, Contains("cannot read rign") && Contains("ring"));
  CHECK_THAT(box.ask("match", "import \"lib/base.chain\"; ch sent = W;").err,
             Contains("first definition is imported, at lib/base.chain:1:7"));
}

TEST_CASE("each pattern of the library passes a right run and fails a wrong one") {
  struct Pattern {
    std::string name;
    std::string expectation;
    std::vector<std::string> right;
    std::vector<std::string> wrong;
  };
  const std::vector<std::string> ring{"W#1 R#3", "R#1 W#2", "R#2 W#3"};
  const std::vector<std::string> backwards{"W#1 R#3", "R#2 W#3", "R#1 W#2"};
  const std::vector<std::string> replied{"W#1 R#2", "R#1 W#2", "U"};
  const std::vector<std::string> misdirected{"W#1", "R#1 W#2", "R#2"};
  const std::vector<std::string> gathered{"M#1 R#2 R#3", "R#1 W#2", "R#1 W#3"};
  const std::vector<std::string> down{"W#1 W#2 W#4 W#5", "R#1 W#3 R#4 W#6", "R#2 R#5", "R#3 R#6"};
  const std::vector<std::string> up{"R#1 R#2 R#4 R#5", "R#3 W#1 R#6 W#4", "W#2 W#5", "W#3 W#6"};
  const std::vector<Pattern> patterns{
      {"request_reply", "some request_reply", replied, misdirected},
      {"request_reply", "some blocking_request", replied, {"W#1 U R#2", "R#1 W#2"}},
      {"ring", "count(ring_lap) == 1", ring, {"W#1", "R#1 W#2", "R#2"}},
      {"ring", "RingShift", ring, backwards},
      {"ring", "count(ring_hop_back) == 3", backwards, ring},
      {"halo", "HaloSteps", {"W#1 R#2 W#3 R#4", "W#2 R#1 W#4 R#3"}, {"W#1 W#3 R#2 R#4", "W#2 R#1 W#4 R#3"}},
      {"tree", "TreeBroadcast(0)+", down, {"W#1 W#2", "W#3 R#1", "R#2", "R#3"}},
      {"tree", "TreeReduction(0)+", up, {"R#1 R#2", "W#1 R#3", "W#2", "W#3"}},
      {"scatter_gather", "every M starts scatter_gather", gathered, {"M#1 R#2", "R#1 W#2 R#3", "R#1 W#3"}},
      {"scatter_gather", "every M starts gather_waits", gathered, {"M#1 R#2 U R#3", "R#1 W#2", "R#1 W#3"}},
      {"master_worker", "WorkItems(0)", {"W#1 W#2 R#4 R#3", "R#1 W#3", "R#2 W#4"}, {"W#1 W#2 R#3", "R#1 W#3", "R#2"}}};
  for (const Pattern& pattern : patterns) {
    const std::string text = fmt::format("import \"{}\"; expect {};", pattern.name, pattern.expectation);
    const Outcome right = WithTrace(pattern.right).ask("check --strict", text);
    INFO(text << '\n' << right.out << right.err);
    CHECK(right.status == 0);
    CHECK(WithTrace(pattern.wrong).ask("check", text).status == 1);
  }
}

}  // namespace
}  // namespace clew::test
