// P-chains, pt-chains and queries, as a user meets them. The oracle's tests compare what they match.

#include <fmt/format.h>

#include <catch2/catch.hpp>

#include "tests/cli/with_trace.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

/// Process 2 asks three times. The first question is handed on, and the last is never answered.
struct Search : WithTrace {
  Search()
      : WithTrace({"R_ask#1 W_ask#2,bytes=8 R_ans#3 W_ans#4 R_ask#5,site=a.c:7 W_ans#6 R_ask#7 U",
                   "R_ask#2 W_ans#3,bytes=3", "W_ask#1,bytes=4 R_ans#4 W_ask#5,bytes=16 R_ans#6 W_ask#7", "U"}) {
    definitions =
        "ch ask = sent: W_ask @ R_ask; ch ans = W_ans @ R_ans; pch Find = ask+ onall {2};"
        "pch Reply = ans+ onsome {0 .. 1}; ptch Query = < Find Reply >; match run = < Query+ >;\n";
  }

  /// One for each node.
  std::string values(const std::string& node, const std::string& formula) const {
    write("p.chain", fmt::format("{}with run foreach {} compute v = {}; with run show v;", definitions, node, formula));
    const Outcome outcome =
        run(R"(clew query t.jsonl p.chain --json --engine cpu | grep -o '"v":[^}]*' | cut -c 5- | xargs)");
    return outcome.err + outcome.out.substr(0, outcome.out.size() - 1);
  }
};

TEST_CASE("a pt-chain that fails names the instance, the processes, their heads and the partial tree") {
  const Outcome outcome = Search().ask("check", "expect some Query{3};");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, Contains("Query{3} fails: Reply[2] has no copy of ans+ on {0 .. 1}") &&
                              Contains("no visible event is left on {1}") && Contains("from the head [0, 7] U") &&
                              Contains("wanted  W_ans") &&
                              Contains("Find: 3 times 2 to 4 events; 1 copy of ask+, on {2}"));
  CHECK_THAT(
      Search().ask("check --json", "expect run;").out,
      Contains(R"("violations":4,"at":[[0,6],[0,7],[2,4],[3,0]])") && Contains("but leaves 4 of 16 visible events"));
  CHECK_THAT(Search().ask("check", "pch Far = _ onall {3 .. 4}; expect some Far;").out, Contains("needs process 4"));
}

TEST_CASE("a match that sees no event, and a condition that has no value, are warned about") {
  const Search box;
  const Outcome outcome = box.ask("check --strict", "expect Find* wrt [W[pid == 9]];");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, Contains("checks nothing"));
  CHECK_THAT(box.ask("query", "with run foreach Find where sizeof(left(Find));").err, Contains("has no value on any"));
  CHECK(box.ask("query",
                "with run foreach Find compute bytes = 1; with run foreach Find where sum(bytes(W)) > 12 + bytes;")
            .out.starts_with("1 of 2"));
}

TEST_CASE("a broken order names two events") {
  WithTrace box({"R#1 U_a", "W#1", "U_c"});
  box.definitions = "pch On(p) = _+ onall {p};";
  CHECK_THAT(box.ask("check", "expect some < On(0) On(1) >;").out,
             Contains("[1, 0] of On(1) happens before [0, 1] of On(0)"));
  CHECK_THAT(box.ask("check", "expect some < On(1) On(2) >;").out,
             Contains("nothing orders them, not even [1, 0] of On(1) and [2, 0]"));
  CHECK_THAT(box.ask("check", "expect some |[ for p in 0 .. 2 (On(p)) ]|;").out,
             Contains("On(1) is not parallel to On(0)"));
}

TEST_CASE("formulas read a node's events, children and relatives") {
  const Search box;
  const std::vector<std::array<std::string, 3>> cases{
      {"Find", "count(W)", "2 1"},
      {"Query", "count(W[pid != 2][bytes > 0]) * 100 + sum(bytes(sent[pid == 2]))", "204 16"},
      {"Query", "sum(bytes(sent))", "12 16"},
      {"Query", "count(bytes(W) > 3)", "2 1"},
      {"Query", "min(bytes(W_ask)) * 100 + max(bytes)", "408 1616"},
      {"Query", "max(sizeof(Find)) + 10 * count(Reply) + 100 * count(chain)", "214 212"},
      {"run", "max(count(W))", "4"},
      {"Reply", "sizeof(Query) - sizeof(left(Reply))", "4 2"},
      {"Reply", "pid * 10 + index(Find)", "10 2"},
      {"Find", "rpid(W)", "0 0"},
      {"Find", "bytes(U)", "null null"},
      {"Query", "precedes(left(Query), Query)", "null 1"},
      {"Query", "precedes(Reply, Find) + 2 * parallel(Find, Reply) + 4 * disjoint(Find, Reply)", "4 4"},
      {"Find", "overlaps(Find, Query) + 2 * disjoint(Find, Query)", "1 1"},
      {"chain", "count(_)", "4 4 2 2"}};
  for (const auto& [node, formula, wanted] : cases) {
    INFO(formula);
    CHECK(box.values(node, formula) == wanted);
  }
}

TEST_CASE("queries print tables, charts, sets and cuts") {
  Search box;
  box.definitions +=
      "with run foreach Find compute hops = count(W); with run foreach Query compute all = sum(hops) * 5;";
  CHECK(box.ask("query", "with run foreach Find where hops > 1;").out ==
        "1 of 2 nodes named Find\nnode     start   hops\nFind[0]  [2, 0]     2\n");
  CHECK_THAT(box.ask("query", "with run show hops;").out, Contains("2     " + std::string(40, '#') + "      1"));
  CHECK_THAT(box.ask("query", "with run show all wrt hops;").out,
             Contains("Query[1]  [2, 2]    5     1") && Contains("  5 |*\n"));
  CHECK(box.ask("query", "owners(run.Query[-1] wrt [Reply]);").out == "{0, 2}\n");
  CHECK(box.ask("query", "owners(run wrt [W_ans]);").out == "{0 .. 1}\n");
  CHECK_THAT(box.ask("query", "why run on 1;").out, Contains("no visible event is left on {1}") && !Contains("head"));
  CHECK_THAT(box.ask("query", "why run on 3;").out, Contains("process 3 is not in its set"));
  CHECK(box.ask("query", "break before run.Reply[1];").out ==
        R"(before Reply[1]: {0, 2} take part, {1} only influence it, {3} do neither
process  role        last event
0        takes part  [0, 4] R_ask from [2, 2], at a.c:7
1        influences  [1, 1] W_ans to [0, 2], 3 bytes
2        takes part  [2, 2] W_ask to [0, 4], 16 bytes
)");
  CHECK_THAT(box.ask("query --json", "break after run.Query[0].Find;").out,
             Contains(R"({"pid":0,"role":"takes part","last":[0,1],"site":""})") &&
                 Contains(R"("role":"neither","last":null)"));
  CHECK_THAT(box.ask("match --chain run --json", "").out,
             Catch::EndsWith(R"({"chain":"Reply[1]","start":[0,5],"events":[[0,5],[2,3]]})"
                             "\n"));
  CHECK(box.ask("match --chain asked --count", "match asked = W_ask with [run];").out == "3\n");
}

TEST_CASE("a cut before a node leaves out what the node leads to") {
  WithTrace box({"U W#1 R#2", "U R#1 W#2"});
  CHECK_THAT(box.ask("query --json", "match m = W R; break before m.chain[0];").out,
             Contains(R"({"pid":1,"role":"influences","last":[1,0])"));
}

TEST_CASE("what cannot be matched or asked is refused with its cause") {
  const Search box;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"ptch Q = ask Reply;", "'ask' is a chain, but a p-chain (as in 'pch P = ask onall PROCS;')"},
      {"ptch Q = Fnid;", "did you mean 'Find'?"},
      {"ch c = W Find;", "'Find' is a p-chain, but an event or a chain is needed"},
      {"pch P(i) = W onall {i}; ptch Q = P;", "takes 1 argument, not 0"},
      {"pch P = W onall {i};", "'i' is no parameter"},
      {"pch P(tag) = W[tag == 1] onall {0};", "a parameter and an attribute"},
      {"pch P(i) = W wrt [W[pid == i]] onall {0};", "a filter cannot read a parameter"},
      {"pch P(i) = W {i = 1;} onall {0};", "i cannot be set"},
      {"pch P(i) = W onall {1 / i}; match m = P(0); with m show;", "divides by zero"},
      {"set Find = {0};", "defined twice"},
      {"expect run with [run];", "has its events already"},
      {"expect count(run) > 0;", "a chain is needed"},
      {"match m = W with [ask];", "'ask' is a chain, but a named match"},
      {"with run foreach Fnd where 1;", "its nodes are Find, Query, Reply, chain, run"},
      {"with run show hops;", "has not been computed"},
      {"with run foreach Find where sum(bytes(W) + bytes(R));", "one aggregate for each"},
      {"break before run.Find;", "choose one, from Find[0] to Find[1]"},
      {"why run on 9;", "no process 9"}};
  for (const auto& [text, cause] : cases) {
    const Outcome outcome = box.ask("query", text + " owners(run);");
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, Contains("p.chain:2:") && Contains(cause));
  }
}

TEST_CASE("a pt-chain on a followed log is decided at its end") {
  const Search box;
  CHECK_THAT(box.ask("check --follow --idle 0.1", "expect some run; expect run;").out, Contains("1 passed, 1 failed"));
}

}  // namespace
}  // namespace clew::test
