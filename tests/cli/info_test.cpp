#include <catch2/catch.hpp>

#include "tests/support/shell.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

// A pair, a broadcast, a gather that nobody took, a lost send, two receives of one unsent message, and a mark.
constexpr const char* sample = R"(
{"pid":0,"kind":"W","msg":"a","tag":7,"bytes":4096,"op":"isend","site":"a.c:3"}
{"pid":1,"kind":"R","msg":"a","tag":7}
{"pid":0,"kind":"M","msg":"b","bytes":8}
{"pid":1,"kind":"R","msg":"b"}
{"pid":5,"kind":"R","msg":"b"}
{"pid":1,"kind":"W","msg":"c"}
{"pid":5,"kind":"W","msg":"c"}
{"pid":0,"kind":"W","peer":1,"tag":2,"bytes":4}
{"pid":0,"kind":"R","msg":"d"}
{"pid":1,"kind":"R","msg":"d"}
{"pid":5,"kind":"U","name":"flush","level":-3,"host":"n1","clew":{"complete":false}}
)";

TEST_CASE("info --json counts what is there and what is missing") {
  const Sandbox box;
  box.write("a.jsonl", sample);
  CHECK(box.run("clew info a.jsonl --json").out ==
        R"({"processes":3,"ranks":3,"events":11,"kinds":{"W":4,"R":5,"M":1,"U":1},)"
        R"("hyperedges":5,"unreceived":3,"unsent":2,"complete":false,)"
        R"("tags":[{"tag":7,"events":2,"kinds":{"W":1,"R":1,"M":0,"U":0}},)"
        R"({"tag":2,"events":1,"kinds":{"W":1,"R":0,"M":0,"U":0}}],"with_other_tags":0,)"
        R"("names":[{"name":"flush","events":1,"kinds":{"W":0,"R":0,"M":0,"U":1}}],)"
        R"("ops":[{"op":"isend","events":1,"kinds":{"W":1,"R":0,"M":0,"U":0}}],)"
        R"("sites":[{"site":"a.c:3","events":1,"kinds":{"W":1,"R":0,"M":0,"U":0}}],)"
        R"("attributes":[{"name":"tag","events":3,"min":2,"max":7},{"name":"peer","events":1,"min":1,"max":1},)"
        R"({"name":"bytes","events":3,"min":4,"max":4096},{"name":"level","events":1,"min":-3,"max":-3}],)"
        R"("traffic":[{"from":0,"to":null,"sends":1,"bytes":8},{"from":0,"to":1,"sends":2,"bytes":4100},)"
        R"({"from":1,"to":null,"sends":1,"bytes":0},{"from":5,"to":null,"sends":1,"bytes":0}],)"
        R"("omissions":[{"reason":"field 'host': text","count":1}],"notes":{}})"
        "\n");
}

TEST_CASE("info says the same to a person") {
  const Sandbox box;
  box.write("a.jsonl", sample);
  const std::string text = box.run("clew info a.jsonl").out;
  for (const char* part : {"events      11 (4 W, 5 R, 1 M, 1 U)\n", "unreceived  3 (", "unsent      2 (",
                           "complete    no", "\ntag  W  R\n7    1  1\n2    1\n", "\nfield 'host': text         1\n",
                           "\nfrom -> to            sends  bytes\n0 -> 1                    2  4,100\n"}) {
    CHECK_THAT(text, Contains(part));
  }
}

TEST_CASE("info stays short on many processes") {
  const std::string text =
      Sandbox().run("clew generate halo --processes 1024 --events 8192 -o a.clew && clew info a.clew").out;
  CHECK(std::ranges::count(text, '\n') < 40);
  CHECK_THAT(text, Contains("and 4,076 more; --json lists them"));
}

TEST_CASE("info accounts for the tags that it does not list") {
  const Outcome outcome = Sandbox().run(
      capped(800) +
      R"(seq 100004 -1 0 | sed 's/.*/{"pid":0,"kind":"U","tag":&}/' >a.jsonl; clew info a.jsonl; clew info a.jsonl --json | tail -c 300)");
  CHECK_THAT(outcome.out, Contains("5 events have a tag beyond the lowest 100,000"));
  CHECK_THAT(outcome.out,
             Contains(R"({"tag":99999,"events":1,"kinds":{"W":0,"R":0,"M":0,"U":1}}],"with_other_tags":5,)"));
}

TEST_CASE("a user's control characters never reach the terminal") {
  const Sandbox box;
  box.write("a.jsonl", R"({"pid":0,"kind":"U","name":"é\u001b[2J\n\u009b","\u001bx":1,"\u001by":"text"})");
  const std::string text = box.run("clew info a.jsonl").out;
  CHECK_THAT(text, Contains(R"(é\x1b[2J\n\u009b)") && !Contains("\x1b"));
  CHECK_THAT(box.run("clew info a.jsonl --json").out, Contains(R"("é\u001b[2J\n\u009b")") && !Contains("\x1b"));
  CHECK_THAT(box.run("clew info '\x1b\xff.clew'").err, Contains(R"(\x1b\xff.clew)"));
}

TEST_CASE("info shows a trace's notes, with like processes on one line") {
  const Sandbox box;
  std::string log;
  std::string calls = R"({"pid":700,"state":"inside","op":"barrier","site":"b.c:9","attributes":{"comm":1}})";
  for (int pid = 0; pid < 1024; ++pid) {
    log += R"({"kind":"U","pid":)" + std::to_string(pid) + "}\n";
    if (pid == 700) continue;
    calls += R"(,{"state":"inside","op":"recv","site":"a.c:3","pid":)" + std::to_string(pid) +
             R"(,"attributes":{"receiving":1,"tag":2,"peer":)" + std::to_string((pid + 1023) % 1024) + "}}";
  }
  box.write("a.jsonl", log + R"({"clew":{"notes":{"open_calls":[)" + calls +
                           R"(],"process_names":[[7,"GPU\u001b0"]],"value_names":{"comm":[[1,"ranks 0..7"]]},)"
                           R"("site_functions":{"a.c:3":"solve"},"missing_edges":["no waits"],"remarks":["old"]}}})");
  const std::string text = box.run("clew info a.jsonl").out;
  CHECK_THAT(text, Contains("\nunfinished calls, by process\n"
                            "700              inside barrier at b.c:9, comm 1 (ranks 0..7)\n"
                            "0-699, 701-1023  inside recv at a.c:3, from rank-1, tag 2\n"
                            "\norder that the trace may lack\nno waits\n\nremarks\nold\n"));
  CHECK_THAT(text, Contains("\nnames of processes\n7  GPU\\x1b0\n\nvalues of comm\n1  ranks 0..7\n"
                            "\nsites, by function\nsolve  a.c:3\n"));
}

}  // namespace
}  // namespace clew::test
