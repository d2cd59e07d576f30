// outline, top and events.

#include <catch2/catch.hpp>

#include "tests/support/shell.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

/// Ranks 1 and 2 ask rank 0, two and three times. Then all three reduce.
std::string questions_log() {
  std::string log = R"js({"clew":{"notes":{"site_functions":{"a.c:9":"app::Server<int>::serve(bool)","a.c:10":)js"
                    R"js("app::Server<int>::serve(bool)","b.c:4":"every","b.c:5":"every"}}}})js"
                    "\n";
  const auto add = [&](int pid, const std::string& fields) {
    log += R"({"pid":)" + std::to_string(pid) + ',' + fields + "}\n";
  };
  for (const int client : {1, 2, 1, 2, 2}) {
    const std::string peer = R"("peer":)" + std::to_string(client);
    add(client, R"("kind":"W","op":"send","site":"b.c:4","peer":0,"bytes":)" + std::to_string(1000 * client));
    add(0, R"("kind":"R","op":"recv","site":"a.c:9",)" + peer);
    add(0, R"("kind":"W","op":"send","site":"a.c:10","bytes":4,"buf":255,)" + peer);
    add(client, R"("kind":"R","op":"recv","site":"b.c:5","peer":0)");
  }
  for (const int pid : {0, 1, 2}) {
    for (const std::string& kind : std::vector<std::string>{"M", "R"}) {
      add(pid, R"("kind":")" + kind + R"(","op":"allreduce","site":"x\"\u001b.so+0x1f","msg":1)");
    }
  }
  return log;
}

struct Questions : Sandbox {
  Questions() { write("t.jsonl", questions_log()); }
};

TEST_CASE("an outline folds loops and merges like processes") {
  const Questions box;
  CHECK(box.run("clew outline t.jsonl").out == R"(// process 0: 12 events
  (Server_serve_recv Server_serve_send){5}
  x_so_allreduce x_so_allreduce_end
// processes 1-2: 6 to 8 events each
  (in_every_send in_every_recv){2,3}
  x_so_allreduce x_so_allreduce_end
)");
  CHECK(box.run("clew outline t.jsonl --by function --pid 2").out == "// process 2: 8 events\n  in_every{6} x_so{2}\n");
  CHECK_THAT(box.run("clew outline t.jsonl --limit 1").out,
             Contains("// and 2 events more") && Contains("// and 1 behaviour more, of 2 processes"));
}

TEST_CASE("with its names, an outline is a chain that takes its process whole") {
  const Questions box;
  const std::string by = GENERATE("site", "function");
  const Outcome outcome = box.run("(clew outline t.jsonl --names; echo 'ch all ='; clew outline t.jsonl --pid 0 --by " +
                                  by + "; echo '!(_);') >a.chain && clew match t.jsonl a.chain --json");
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out, Catch::StartsWith(R"({"chain":"all","start":[0,0],)") && Catch::EndsWith("[0,11]]}\n"));
  CHECK_THAT(box.read("a.chain"), Contains("event Server_serve_send = W_send[site == \"a.c:10\"];\n"));
}

TEST_CASE("without sites, an outline has names and tags") {
  const Sandbox box;
  box.write("t.csv", "pid,kind,tag,name\n0,W,1\n0,R,2\n0,W,1\n0,R,2\n0,U,,a b\n0,U,,7\n");
  CHECK(box.run("clew outline t.csv").out == "// process 0: 6 events\n  (W_1 R_2){2}\n  U_\"a b\" U_\"7\"\n");
  CHECK_THAT(box.run("clew outline t.csv --names").err, Contains("no call sites"));
}

TEST_CASE("top ranks events, or the starts of matches") {
  const Questions box;
  CHECK(box.run("clew top t.jsonl -e W --by pid,peer --sum bytes --limit 3").out ==
        R"(pid  peer  matches  bytes  share
2    0           3  6,000  74.8%
1    0           2  2,000  24.9%
0    2           3     12   0.1%
and 1 more; --limit N shows N
)");
  CHECK(box.run("clew top t.jsonl --by kind,op --json --limit 3").out == R"({"by":{"kind":"W","op":"send"},"count":10}
{"by":{"kind":"R","op":"recv"},"count":10}
{"by":{"kind":"R","op":"allreduce"},"count":3}
)");
  CHECK_THAT(box.run("clew top t.jsonl").out, Contains("x\"\\x1b.so+0x1f"));
  CHECK(box.run("clew top t.jsonl -e 'M M'").out == "no matches\n");
}

TEST_CASE("top counts as match does, over many tasks and beyond 64 bits") {
  const Sandbox box;
  REQUIRE(box.run("clew generate halo --processes 16 --events 3e6 -o h.clew").status == 0);
  const std::string count = box.run("clew match h.clew -e 'W @ R W' --count").out;
  REQUIRE(std::stoi(count) > 0);
  CHECK(box.run("clew top h.clew -e 'W @ R W' --by kind --json | tr -dc '0-9\\n'").out == count);
  box.write("t.csv", "pid,kind,x\n0,U,9000000000000000000\n0,U,9000000000000000000\n0,U,9000000000000000000\n0,U,\n");
  CHECK_THAT(box.run("clew top t.csv --sum x --json").out, Contains(R"("count":4,"sum":27000000000000000000})"));
  CHECK_THAT(box.run("clew top t.csv --sum x").out, Contains("27,000,000,000,000,000,000"));
  box.write("t.csv", "pid,kind,x\n0,U,-1234567\n");
  CHECK_THAT(box.run("clew top t.csv --sum x").out, Contains("-1,234,567"));
}

TEST_CASE("top gives no shares of sums with both signs, and says if there is nothing to sum") {
  const Sandbox box;
  box.write("t.csv", "pid,kind,x\n0,U,7\n1,U,-5\n2,U,\n");
  const Outcome mixed = box.run("clew top t.csv --by pid --sum x --limit 1");
  CHECK_THAT(mixed.out, Contains("7") && !Contains("%"));
  CHECK(mixed.err.empty());
  CHECK_THAT(box.run("clew top t.csv --sum time").err, Contains("none of these events has 'time'"));
  CHECK_THAT(box.run("clew top t.csv -e 'U[pid == 2]' --sum x").err, Contains("none of these matches has 'x'"));
}

TEST_CASE("events lists a neighbourhood") {
  const Questions box;
  CHECK(box.run("clew events t.jsonl --pid 0 --around 0 --context 1").out ==
        "> [0, 0]  R_recv from [1, 0], at a.c:9\n  [0, 1]  W_send to [1, 1], bytes 4, buf 0xff, at a.c:10\n");
  CHECK_THAT(
      box.run("clew events t.jsonl --pid 1 --around 4 --context 0 --json").out,
      Catch::StartsWith(R"({"event":[1,4],"partners":[[0,11],[1,5],[2,7]],"partner_count":3,"attrs":{"kind":"M",)"));
  CHECK(box.run("clew events t.jsonl | wc -l; clew events t.jsonl --around 7 --context 0 | wc -l").out == "26\n2\n");
  CHECK(box.run("clew events t.jsonl --limit 13 | tail -n 1 | cut -c -6").out == "[1, 0]\n");
}

TEST_CASE("outline, top and events refuse what they cannot do") {
  const Questions box;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"events t.jsonl --pid 3", "no process 3; its pids go from 0 to 2"},
      {"events t.jsonl --pid 1 --around 6", "process 1 has 6 events"},
      {"events t.jsonl --context 1", "needs --around"},
      {"top t.jsonl --by peeer", "did you mean 'peer'?"},
      {"top t.jsonl --by pid,,peer", "--by takes different attributes"},
      {"top t.jsonl --sum site", "'site' is text"},
      {"outline t.jsonl --by line", "site or function"}};
  for (const auto& [words, cause] : cases) {
    const Outcome outcome = box.run("clew " + words);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, Contains(cause));
  }
}

TEST_CASE("the numbers of PyTorch's calls make no words") {
  const Sandbox box;
  box.write("t.csv", R"(pid,kind,name,site
0,U,launch,"aten::add, seq = 1, op_id = 7"
0,U,launch,"aten::add, seq = 2, op_id = 8"
0,U,launch,"aten::add_, op_id = 9"
)");
  CHECK_THAT(box.run("clew outline t.csv").out, Contains("aten_add_launch{2}"));
  CHECK(
      box.run(R"(clew outline t.csv --names >n.chain; clew match t.csv -e 'import "n.chain"; aten_add' --count)").out ==
      "2\n");
}

TEST_CASE("names that are too many to import come with a warning") {
  const Sandbox box;
  box.run("(echo pid,kind,site; seq 20000 | sed 's/.*/0,U,place&/') >t.csv");
  CHECK_THAT(box.run("clew outline t.csv --names").err, Contains("keep only the names that you need"));
}

}  // namespace
}  // namespace clew::test
