// `clew repl`, with a script from a pipe and on a terminal.

#include <catch2/catch.hpp>

#include "tests/cli/pty.hpp"

namespace clew::test {
namespace {

using Catch::Contains;
using Catch::EndsWith;
using Catch::StartsWith;

/// Its search doubles with each event of a process.
const std::string endless_chain = "{n = 0;} (_ {n = n + 1;} | _ {n = n + 2;})+ {assert n < 0;}";

/// Process 0 asks 1 and 2. Only 1 answers, and 2 tells 1 of it.
struct Asking : Sandbox {
  Asking() {
    write("t.jsonl", R"({"clew":{"notes":{"site_functions":{"app.c:2":"serve"}}}}
{"pid":0,"kind":"M","name":"ask","msg":1,"tag":71}
{"pid":0,"kind":"R","name":"answer","msg":2}
{"pid":1,"kind":"R","name":"ask","msg":1}
{"pid":1,"kind":"W","name":"answer","msg":2,"site":"app.c:2","level":3}
{"pid":1,"kind":"R","name":"gossip","msg":3}
{"pid":2,"kind":"R","name":"ask","msg":1}
{"pid":2,"kind":"U","name":"flush"}
{"pid":2,"kind":"W","name":"gossip","msg":3}
{"pid":2,"kind":"U","name":"a.b\u001b[2J"}
)");
  }

  Outcome repl(const std::string& script, const std::string& arguments = "t.jsonl") const {
    write("script", script);
    return run("cat script | LC_ALL=C clew repl " + arguments);
  }
};

TEST_CASE("a bare expression shows its count, its first matches and a diagram") {
  const Asking box;
  const Outcome outcome = box.repl("M @? R W @ R\n");
  CHECK(outcome.status == 0);
  CHECK(outcome.out == R"(1 match
  1  M_ask [0, 0]  R_answer [0, 1]  R_ask [1, 0]  W_answer [1, 1]

  0    1
  M-.  |  > [0, 0] M_ask to 2 receivers, tag 71
  | '->R  > [1, 0] R_ask from [0, 0]
  | .--W  > [1, 1] W_answer to [0, 1], level 3, at app.c:2
  R<'  |  > [0, 1] R_answer from [1, 1]
)");
  CHECK_THAT(box.run("echo 'M @ R' | LC_ALL=C.UTF-8 clew repl t.jsonl").out,
             Contains("M─┬────┐") && Contains("│ └─>R"));
  CHECK_THAT(box.repl("U\ndraw 2\n").out, Contains("a.b\\x1b[2J") && !Contains("\x1b"));
}

TEST_CASE("the atom that is shown for an event can be typed back") {
  const Asking box;
  box.write("odd.jsonl", R"({"pid":0,"kind":"U","name":"say \"a\\b\""})");
  const std::string atom = R"(U_"say \"a\\b\"")";
  CHECK_THAT(box.repl(atom + "\n", "odd.jsonl").out, StartsWith("1 match\n  1  " + atom + " [0, 0]\n"));
}

TEST_CASE("more and draw go through the matches that clew match lists") {
  const Sandbox box;
  box.run("clew generate halo --processes 16 --events 1000 -o h.clew");
  const std::string listed = box.run(R"(printf 'W @ R\nmore 70\nmore 1e4\n' | clew repl h.clew)"
                                     R"( | sed -n 's/^ *[0-9]*  \(W_\)/\1/p')")
                                 .out;
  CHECK(listed == box.run("clew match h.clew -e 'W @ R'").out);
  CHECK(listed.size() > 5000);
  CHECK_THAT(box.run(R"(printf '_+\ndraw 3\n' | clew repl h.clew | tail -n 17)").out,
             Contains("> [0, 2] ") && !Contains("[0, 1] ") && EndsWith("more events\n"));
}

TEST_CASE("a script goes on after an error, names its line, and ends with the highest status") {
  const Asking box;
  const Outcome outcome = box.repl(
      "ch m = W\n\n  @ R; // a message\n"
      "ch m = W @ (R;\nch m = W @;\nshow 9 9\n"
      "m; ch n = nosuch;\n");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.out, StartsWith("defined m\n2 matches\n"));
  CHECK_THAT(outcome.err, StartsWith("stdin:4:14: error: expected `)`") && Contains("\nstdin:5:10: error: ") &&
                              Contains("\nstdin:6: error: the trace has no process 9") &&
                              Contains("\nstdin:7:11: error: 'nosuch' is not defined"));

  const std::vector<std::pair<std::string, int>> scripts{{"", 0},
                                                         {"\xEF\xBB\xBFW_answer @\r\nR\r\nquit\r\nnosuch\r\n", 0},
                                                         {"/* a\nshow */ expect some W", 0},
                                                         {"ch tail = @ R;\nW tail\n", 0},
                                                         {"expect no W;\nW\n", 1},
                                                         {"ch tail = @ R;\nW\n", 2},
                                                         {"W {x = 1;\n", 2},
                                                         {"W /* never closed\n", 2},
                                                         {":nosuch\n", 2},
                                                         {"list all\n", 2},
                                                         {"load nosuch.clew\n", 2}};
  for (const auto& [script, status] : scripts) {
    INFO(script);
    CHECK(box.repl(script).status == status);
  }
  box.run("clew generate halo --processes 4 --events 1000 -o h.clew");
  CHECK(box.repl(endless_chain + "\nnosuch\n", "h.clew --budget 1000").status == 3);
  CHECK(box.repl("expect no " + endless_chain + ";", "h.clew --budget 1000").status == 3);
  CHECK(box.run("echo help | clew repl >/dev/full").status == 3);
}

TEST_CASE("a search that passes its budget names its place once") {
  const Asking box;
  box.run("clew generate halo --processes 4 --events 1000 -o h.clew");
  const std::vector<std::pair<std::string, std::string>> scripts{
      {endless_chain + "\n", "stdin:1:1: gave up on the chain"},
      {"expect no " + endless_chain + ";\n", "stdin:1:11: gave up on the chain"},
      {"pch P = " + endless_chain + " onall {0};\nP\n", "stdin:1:9: gave up on the chain"},
      {"pch P = M onall {0};\nfor i in 0 .. 999999 (P?)\n", "stdin:2:1: gave up on the match"}};
  for (const auto& [script, message] : scripts) {
    INFO(script);
    CHECK_THAT("\n" + box.repl(script, "h.clew --budget 1000").err, Contains("\nclew: error: " + message));
  }
}

TEST_CASE("a circle is refused also where a user event has the name") {
  const Asking box;
  const Outcome outcome = box.repl("ch flush = R_ask;\nch step = flush W;\nch flush = step;\nstep\n");
  CHECK_THAT(outcome.err, Contains("'flush' cannot be defined by 'step', which uses 'flush'"));
  CHECK_THAT(outcome.out, Contains("R_ask [1, 0]  W_answer [1, 1]"));
  box.write("again.chain", "ch flush = step;\n");
  const Outcome loaded = box.repl("ch flush = R_ask;\nch step = flush W;\nload again.chain\nstep\n");
  CHECK_THAT(loaded.err, StartsWith("again.chain:1:1: error: 'flush' cannot be defined by 'step'"));
  CHECK_THAT(loaded.out, Contains("R_ask [1, 0]  W_answer [1, 1]"));
  // Here `step` never meant the chain.
  CHECK(box.repl("ch step = flush W;\nch flush = step;\nch flush = step _?;\n").status == 0);
}

TEST_CASE("a file means the same however often it is loaded") {
  const Asking box;
  // In `a`, `flush` is the user event.
  const std::string later = GENERATE("event flush = R;", "ch flush = a | R;");
  const Outcome outcome = box.repl("ch a = flush W;\nexpect count(a) == 1;\n" + later +
                                   "\nsave s.chain\nload s.chain\nload s.chain\ncheck\nsave again.chain\n");
  CHECK(outcome.status == 0);
  CHECK(box.read("again.chain") == box.read("s.chain"));
}

TEST_CASE("a file that is loaded again brings its questions in place of the earlier ones") {
  const Asking box;
  box.write("q.chain", "expect no W;\n");
  // The first `save` tells the writer that the file has been read.
  const Outcome outcome = box.run(
      "{ echo 'expect some M;'; echo load q.chain; echo save loaded.chain; until [ -e loaded.chain ]; do sleep 0.05; "
      "done;"
      " echo 'expect some W;' >q.chain; echo load q.chain; echo save s.chain; } | clew repl t.jsonl");
  INFO(outcome.err);
  CHECK(box.read("s.chain") == "expect some M;\nexpect some W;\n");
}

TEST_CASE("a file may be both loaded and imported") {
  const Asking box;
  box.write("lib.chain", "ch hop = W @ R;\n");
  box.write("use.chain", "import \"lib.chain\";\nexpect count(hop) == 2;\n");
  const std::string script = GENERATE("load lib.chain\nload use.chain\n", "load use.chain\nload lib.chain\n",
                                      "load lib.chain\nimport \"lib.chain\";\nexpect count(hop) == 2;\n");
  CHECK(box.repl(script + "check\nsave s.chain\n").status == 0);
  CHECK(box.run("clew check t.jsonl s.chain").status == 0);
  CHECK_THAT(box.repl(script + "ch hop = W;\n").err, Contains("the first definition is imported, at lib.chain:1:4"));
}

TEST_CASE("a session is saved whole while a file that it imports is broken") {
  const Asking box;
  box.write("lib.chain", "ch hop = W @ R;\n");
  box.run(
      "{ echo 'import \"lib.chain\"; expect some hop;'; echo save good.chain; until [ -e good.chain ]; do sleep 0.05; "
      "done;"
      " echo 'ch hop = (;' >lib.chain; echo save s.chain; } | clew repl t.jsonl");
  CHECK_THAT(box.read("s.chain"), Contains("expect some hop;") && !Contains("//"));
}

TEST_CASE("a definition that runs on into the next line says so if it fails") {
  const Asking box;
  CHECK_THAT(box.repl("ch q = W R\nq\n").err, Contains("only a ';' ends it"));
  CHECK_THAT(box.repl("ch q = W nothing\n").err, Contains("nothing") && !Contains("only a ';' ends it"));
}

TEST_CASE("a name may be defined again, and its users follow") {
  const Asking box;
  const Outcome outcome = box.repl(
      "event sent = W;\nch m = sent @ R;\nexpect count(m) == 1;\n"
      "event reply = W_answer;\nevent sent = reply;\ncheck\nevent reply = sent;\nforget sent\nlist\n"
      "forget m 4\nlist\n");
  CHECK_THAT(outcome.out, Contains("m has 2 matches") && Contains("defined sent again\nstdin:3:1: ok: ") &&
                              EndsWith("  1  event reply = W_answer;\n  2  event sent = reply;\n"
                                       "  3  ch m = sent @ R;\n  4  expect count(m) == 1;\n"
                                       "  1  event reply = W_answer;\n  2  event sent = reply;\n"));
  CHECK_THAT(outcome.err, Contains("'reply' is used before its definition ends") && Contains("'sent' is in use"));
  CHECK_THAT(box.repl("ch next = W_answer;\nnext\n:next\n").out,
             Contains("1 match\n") && Contains("\n[1, 2] R_gossip"));
}

TEST_CASE("an attribute is computed again only for the same kind of node") {
  const Asking box;
  const std::string first = "pch A = M @ R onall {0};\nwith A foreach A compute n = 1;\n";
  const std::string other = "with A foreach chain compute n = 2;\n";
  box.write("other.chain", other);
  for (const std::string& again : {other, std::string("load other.chain\n")}) {
    INFO(again);
    const Outcome refused = box.repl(first + again + "list\n");
    CHECK(refused.status == 2);
    CHECK(refused.err ==
          "stdin:3: error: 'A.n' is computed for each A already; choose another name, or 'forget A.n' first\n");
    CHECK_THAT(refused.out, EndsWith("  2  with A foreach A compute n = 1;\n"));
  }
  CHECK_THAT(box.repl(first + "forget A.n\n" + other + "list\n").out, EndsWith("  2  " + other));
  CHECK_THAT(box.repl(first + "with A foreach A compute n = 3;\nlist\n").out,
             Contains("defined A.n again\n") && EndsWith("  2  with A foreach A compute n = 3;\n"));
}

TEST_CASE("load refuses a file that defines a name twice, as check does") {
  const Asking box;
  box.write("twice.chain", "ch m = W;\nch m = R;\nexpect some m;\n");
  CHECK(box.run("clew check t.jsonl twice.chain").status == 2);
  const Outcome outcome = box.repl("load twice.chain\nlist\n");
  CHECK_THAT(outcome.err, StartsWith("twice.chain:2:1: error: 'm' is defined twice"));
  CHECK(outcome.out == "nothing is defined yet\n");
}

TEST_CASE("a saved session is a file that check and load accept") {
  const Asking box;
  const Outcome outcome = box.repl(
      "ch tail = @ R;\nch unused = @ R W;\n// A message.\nch m = M tail;  ch m2 = m;\nexpect some m2;\nW\n"
      "ch m = W tail; // again\nch bad = ;\nsave my\nsave t.jsonl\n");
  CHECK_THAT(outcome.err, Contains("saved as a comment") && Contains("'save' writes a .chain file"));
  CHECK(box.read("my.chain") ==
        "ch tail = @ R;\n// ch unused = @ R W;\nch m = W tail; // again\nch m2 = m;\nexpect some m2;\n");
  CHECK(box.run("clew check --strict t.jsonl my.chain").status == 0);
  const Outcome loaded = box.repl("load my.chain\nload t.jsonl\ncheck\nm\n", "");
  CHECK(loaded.status == 0);
  CHECK_THAT(loaded.out, Contains("my.chain:5:1: ok: expect some m2;") && Contains("\n2 matches\n"));

  box.write("bad.chain", "ch m = M;\nch other = nosuch;\n");
  const Outcome refused = box.repl("ch m = W;\nload bad.chain\nlist\n");
  CHECK_THAT(refused.err, StartsWith("bad.chain:2:12: error: "));
  CHECK_THAT(refused.out, EndsWith("defined m\n  1  ch m = W;\n"));
}

TEST_CASE("definitions outlive a trace that lacks their events, and a trace outlives a failed load") {
  const Asking box;
  box.write("other one.jsonl", R"({"pid":5,"kind":"W"})");
  const Outcome outcome = box.repl("ch f = flush W;\nload other one.jsonl\nf\nW\nload t.jsonl\nload no.csv\nf\n");
  CHECK_THAT(outcome.err, StartsWith("stdin:1:8: error: 'flush' is not defined") && Contains("no.csv"));
  CHECK_THAT(outcome.out, Contains("  1  W [5, 0]\n") && Contains("  1  U_flush [2, 1]  W_gossip [2, 2]\n"));
}

TEST_CASE("a session has the whole language, and answers as clew query does") {
  const Asking box;
  const std::string definitions =
      "pch Ask = M @ R onall {0};\npch Tell = W @ R onsome PROCS wrt [W, R];\nmatch run = < Ask Tell >;\n"
      "with run foreach chain compute size = count(R);\n";
  for (const std::string& question :
       std::vector<std::string>{"with run show size", "with run foreach chain where count(R) > 1", "why run on 2",
                                "owners(run wrt [W])", "break before run.Tell"}) {
    INFO(question);
    box.write("q.chain", definitions + question + ";\n");
    const Outcome outside = box.run("clew query t.jsonl q.chain | sed s/q.chain/stdin/");
    CHECK(!outside.out.empty());
    CHECK_THAT(box.repl(definitions + question + "\n").out, EndsWith("defined run.size\n" + outside.out));
  }
  const Outcome changed = box.repl(definitions + "pch Ask = M @ R onall {1};\nwhy run\nTell\n");
  CHECK(changed.status == 0);
  CHECK_THAT(changed.out, Contains("defined Ask again\nrun fails"));
}

TEST_CASE("a saved import still finds its file") {
  const Asking box;
  box.run("mkdir in out");
  box.write("in/words.chain", "event told = R_gossip;");
  box.write("in/main.chain", "import \"words.chain\";");
  CHECK(box.repl("load in/main.chain\nimport \"ring\";\nexpect some told;\nsave out/s.chain\n").status == 0);
  CHECK(box.run("clew check t.jsonl out/s.chain").status == 0);
}

TEST_CASE("a session steps from event to event") {
  const Asking box;
  box.write("app.c", "void serve() {\n  send(answer);\n}\n");
  const Outcome outcome = box.repl("[0, 0]\npartner\npartner 1\nnext\nprev 2\npartner\ndraw\n");
  CHECK_THAT(outcome.out, Contains("[0, 0] has 2 partners") && Contains("  2  [2, 0] R_ask") &&
                              Contains("\n[1, 1] W_answer to [0, 1], level 3, at app.c:2\n"
                                       "  called in serve at app.c:2:  send(answer);\n  process 1:\n") &&
                              Contains("\n[0, 1] R_answer from [1, 1]\n") && Contains("> [0, 1] R_answer"));
  CHECK(outcome.err == "stdin:5: error: [1, 1] has 1 event before it on its process\n");
}

TEST_CASE("why says where a chain stops") {
  const Asking box;
  CHECK_THAT(box.repl("ch served = R_ask W;\nwhy served at [2, 0]\n").out, Contains("does not match from [2, 0]") &&
                                                                               Contains("wanted  W, at stdin:1:19") &&
                                                                               Contains("found   [2, 1] U_flush"));
  CHECK_THAT(box.repl("R_ask W\nwhy 1 0\n").out, Contains("the chain matches from [1, 0]"));
  CHECK_THAT(box.repl("M @ R W\nwhy\n").out, StartsWith("0 matches") && Contains("found   [2, 1] U_flush"));
}

TEST_CASE("precedes and parallel show the path, or its lack") {
  const Asking box;
  CHECK_THAT(box.repl("precedes [0, 0] [0, 1]\n").out, StartsWith("yes: [0, 0] precedes [0, 1], in program order"));
  CHECK_THAT(box.repl("precedes([2,1], [1,2])\n").out,
             StartsWith("yes: [2, 1] precedes [1, 2], through 1 message\n") && Contains("> [2, 2] W_gossip"));
  CHECK_THAT(box.repl("precedes [1, 2] [2, 1]\n").out, StartsWith("no: [2, 1] precedes [1, 2]"));
  CHECK_THAT(box.repl("parallel [2, 1] [1, 2]\n").out, StartsWith("no: [2, 1] precedes [1, 2]"));
  CHECK(box.repl("parallel [2, 1] [1, 1]\n").out ==
        "yes: [2, 1] and [1, 1] are parallel\n  process 1 first waits for [2, 1] at [1, 2] R_gossip from [2, 2]\n"
        "  nothing on process 2 waits for [1, 1]\n");
}

TEST_CASE("the survey commands answer in a session as they do outside") {
  const Asking box;
  CHECK(box.repl("diagnose\ninfo --json\noutline --pid 1\nevents --pid 2;\ntop --by kind // a comment\n").out ==
        box.run("clew diagnose t.jsonl; clew info t.jsonl --json; clew outline t.jsonl --pid 1; clew events t.jsonl "
                "--pid 2; "
                "clew top t.jsonl --by kind")
            .out);
  CHECK_THAT(box.repl("ch m = W @ R;\ntop -e 'm W | m' --by pid\n").out,
             EndsWith(box.run("clew top t.jsonl -e 'W @ R' --by pid").out));
  CHECK_THAT(box.repl("help\nhelp top\nhelp language\n", "").out,
             Contains("precedes EVENT EVENT") && Contains("--sum") && !Contains("--engine") && Contains("<: X :>"));
  CHECK_THAT(box.repl("help exit\n", "").out, StartsWith("  quit "));
}

/// Types the keys at a prompt, and returns all up to the next.
std::string enter(Pty& terminal, const std::string& keys, const std::string& prompt = "clew> ") {
  terminal.type(keys + "\n");
  const std::string echo = terminal.read_until("\n");
  return echo + terminal.read_until(prompt);
}

TEST_CASE("on a terminal lines are edited, completed and remembered") {
  const Asking box;
  {
    Pty terminal(box, "clew repl t.jsonl");
    CHECK_THAT(terminal.read_until("clew> "), Contains("9 events on 3 processes"));
    enter(terminal, "ch conversation = W_an\t // a comment", " ...> ");
    CHECK_THAT(enter(terminal, "@ R_an\t;"), Contains("defined conversation"));
    CHECK_THAT(enter(terminal, "conv\t"), Contains("1 match\n") && Contains("R<┘"));
    CHECK_THAT(enter(terminal, "@ Rx\x7f\x01W "), Contains("2 matches\n"));
    CHECK_THAT(enter(terminal, "M_7\t"), Contains("1 match\n"));
    CHECK_THAT(enter(terminal, "W[lev\t == 3 && site == \"a\t]"), Contains("1 match\n"));
    CHECK_THAT(enter(terminal, "U_\"a\t"), Contains("1 match\n"));
    CHECK_THAT(enter(terminal, "exp\t some fl\t;"), Contains("ok: expect some flush;"));
    CHECK_THAT(enter(terminal, "loa\t t.j\t"), Contains("t.jsonl: 9 events"));
    terminal.type("R_a\t");
    CHECK_THAT(terminal.read_until("clew> R_a"), Contains("R_answer") && Contains("R_ask"));
    CHECK_THAT(enter(terminal, "s\t"), Contains("2 matches\n"));
    enter(terminal, "W[", " ...> ");
    CHECK_THAT(enter(terminal, ""), Contains("error: expected a value"));
    terminal.type("\x04");
    CHECK(terminal.exit_status() == 0);
  }
  CHECK_THAT(box.read(".local/state/clew/history"),
             StartsWith("ch conversation = W_answer @ R_answer;\nconversation\n"));
  Pty terminal(box, "clew repl t.jsonl");
  terminal.read_until("clew> ");
  CHECK_THAT(enter(terminal, "\x1b[A\x1b[A"), Contains("R_ask [2, 0]"));
}

TEST_CASE("an order may span lines, and saving keeps what the file held") {
  const Asking box;
  box.write("kept.chain", "// notes\n");
  CHECK(box.repl("pch P = _ onall {0};\n< P\nP >\nsave kept\nch more = W;\nsave kept\n").status == 0);
  CHECK(box.read("kept.chain~") == "// notes\n");
  CHECK_THAT(box.read("kept.chain"), Contains("ch more"));
}

TEST_CASE("Ctrl-C drops a statement or stops a query, and the session goes on") {
  const Sandbox box;
  box.run("clew generate halo --processes 4 --events 1000 -o h.clew");
  Pty terminal(box, "clew repl h.clew --engine cpu --budget 1e16");
  terminal.read_until("clew> ");
  enter(terminal, "ch m = W @ R;");
  enter(terminal, "ch m = M", " ...> ");
  terminal.type("@ R\x03");
  terminal.read_until("clew> ");

  for (const std::string& query : {endless_chain, "expect no " + endless_chain + ";", "why " + endless_chain}) {
    terminal.type(query + "\n");
    terminal.read_until("\n");
    terminal.wait_until_busy();
    terminal.type("\x03");
    CHECK_THAT(terminal.read_until("clew> "), Contains("interrupted") && !Contains("match"));
  }
  const std::string count = box.run("clew match h.clew -e 'W @ R' --count | tr -d '\\n'").out;
  CHECK_THAT(enter(terminal, "m"), Contains("\n" + count + " matches\n"));
  terminal.type("quit\n");
  CHECK(terminal.exit_status() == 0);
}

}  // namespace
}  // namespace clew::test
