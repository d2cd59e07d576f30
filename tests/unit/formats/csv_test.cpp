#include <catch2/catch.hpp>

#include "store/formats/halo.hpp"
#include "tests/support/notation.hpp"
#include "tests/unit/formats/imported.hpp"
#include "tests/unit/formats/samples.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

std::string read_csv(const std::string& content) { return describe(imported("t.csv", content)); }

TEST_CASE("CSV as people save it reads like the clean file") {
  const std::string expected = "0.0 W name=a, b bytes=1500 -> 1.0\n1.0 R <- 0.0\n";
  for (const char* content : {
           "pid,kind,msg,name,bytes\n0,W,1,\"a, b\",1500\n1,R,1,,\n",
           "\xef\xbb\xbfPID;Kind;MSG;Name;Bytes\r\n0;send;1;a, b;1500,0\r\n\r\n;;;;\r\n1;recv;1;;\r\n",
           "Run of 3 May,,\n\npid\tkind\tmsg\tname\tbytes\n0\tW\t1\ta, b\t1 500\n1\tR\t1\t\t\n",
           "sep=|\rkind | pid | name | msg | bytes\rW | 0 | a, b | 1 | 1.5E+03\rR | 1 | | 1 | NA",
           ",pid,kind,msg,name,bytes\n0,0,W,1.0,\"a, b\",\"1,500\"\n1,1,R,1,,\n",
           "pid,kind,msg,name,bytes\n0,W,x,\"a, b\",1500\n# the next file\npid,kind,msg,name,bytes\n1,R,x\n",
           "# columns: bytes, pid, kind\nbytes;pid;kind;msg;name\n1500;0;W;7,0;a, b\n# restarted; see above\n;1;R;7;\n",
       }) {
    CHECK(read_csv(content) == expected);
  }
  CHECK(read_csv("pid,kind,level\n0,U,\u22124\n") == "0.0 U level=-4\n");
}

TEST_CASE("CSV that is ambiguous or broken is refused with its line and cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"pid;kind;bytes\n0;W;1.500\n", "t.csv:2: \"bytes\" is 1.500, which may be thousands"},
      {"pid,kind,name\n0,U,\"two\nlines\"\n0,U,a,b\n", "t.csv:4: the row has 4 cells and the header 3"},
      {"pid,kind,name\n0,U,\"open\n0,U,a\n", "t.csv:2: a quote is opened here"},
      {"pid\tkind\tname\n0\tU\t\"a\n0\tU\tb\n0\tU\t5\"\n", "t.csv:2: a quote is opened here, and takes in line 3"},
      {"pid,kind,name\n0,U,a\n0,U", "t.csv:3: the file ends in the middle of a row"},
      {"pid,kind,name\n0,U,caf\xe9\n", "t.csv:2: the text is not UTF-8"},
      {"pid,kind\nTotal,3\n", "t.csv:2: \"pid\" must be a whole number"},
      {"pid,kind\n#REF!,W\n", "t.csv:2: \"pid\" must be a whole number"},
      {"pid,type\n0,W\n", "line 1 lacks kind"},
      {"\xff\xfep", "UTF-16"},
      {"", "no header"}};
  for (const auto& [content, cause] : cases) CHECK_THROWS_WITH(read_csv(content), Contains(cause));
}

TEST_CASE("the first lines of a table show all that a reader must expect of it") {
  const std::string log = R"({"pid":0,"kind":"U"}
{"pid":1,"rank":0,"kind":"W","name":"a\n0,U,b,,,,0,\nc","bytes":8})";
  const Sandbox box;
  box.write("t.jsonl", log);
  REQUIRE(box.run("clew convert t.jsonl -o a.jsonl && clew convert t.jsonl -o a.csv").status == 0);
  CHECK(box.run("head -qn 1 a.jsonl a.csv").out == R"({"pid":0,"kind":"U","name":null,"msg":null,"rank":0,"bytes":null}
pid,kind,"name",op,site,msg,rank,bytes
)");
  for (const char* name : {"a.jsonl", "a.csv"}) {
    CHECK(describe(load_trace(box.path(name))) == describe(load_trace(box.path("t.jsonl"))));
  }
}

TEST_CASE("writing CSV then reading it gives the same trace, and no name becomes a formula") {
  const Sandbox box;
  const auto formulas = [] { return trace_of({"U,op=-2 U_'@a U_'b U_007,site=+1"}); };
  for (const Trace& trace : {rich_trace(), trace_of({}), trace_of({"", ""}), generate_halo(6, 30'000), formulas()}) {
    save_trace(trace, box.path("t.csv"));
    CHECK(describe(load_trace(box.path("t.csv"))) == describe(trace));
  }
  save_trace(imported("t.jsonl", R"json({"pid":0,"kind":"U","name":"=SUM(A1,\"x\")","@x":-5})json"), box.path("t.csv"));
  CHECK(box.read("t.csv") == "pid,kind,\"name\",op,site,msg,rank,'@x\n0,U,\"'=SUM(A1,\"\"x\"\")\",,,,0,-5\n");
}

}  // namespace
}  // namespace clew::test
