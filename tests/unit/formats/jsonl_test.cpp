#include <catch2/catch.hpp>

#include "store/formats/halo.hpp"
#include "tests/support/notation.hpp"
#include "tests/unit/formats/imported.hpp"
#include "tests/unit/formats/samples.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

std::string read(const std::string& content) { return describe(imported("t.jsonl", content)); }

/// A user event with these further fields.
std::string read_fields(const std::string& fields) { return read(R"({"pid":0,"kind":"U",)" + fields + "}\n"); }

std::string written(const Trace& trace) {
  const Sandbox box;
  save_trace(trace, box.path("t.jsonl"));
  return box.read("t.jsonl");
}

TEST_CASE("a log reads the same however it was saved") {
  const std::string send = R"({"pid":0,"kind":"W","msg":1})";
  const std::string receive = R"({"pid":1,"kind":"R","msg":1,"time":1500})";
  const std::string mark = "\xef\xbb\xbf";
  const std::vector<std::string> forms{
      send + "\n" + receive + "\n",
      receive + "\n" + send,
      mark + send + "\r\n" + mark + receive + "\r\n",
      "\n  " + send + " \n\t\n" + receive + "\n\n",
      send + "\n" + R"({ "PID": 1.0, "Kind": "Recv", "MSG": 1e0, "Time": 1.5e3 })",
      send + "\n" + R"({"pid":"1","kind":"receive","msg":"1","time":"1500"})",
      send + "\n" + R"({"pid":1,"kind":"r","msg":1,"time":1500,"tag":null,"name":"","bytes":NaN,"level":null})"};
  for (const std::string& form : forms) CHECK(read(form) == "0.0 W -> 1.0\n1.0 R time=1500 <- 0.0\n");
  CHECK(read("").empty());
}

TEST_CASE("messages are told apart by all of their name") {
  const auto pairs = [](const std::string& sent, const std::string& received) {
    return read(R"({"pid":0,"kind":"W","msg":)" + sent + "}\n" + R"({"pid":1,"kind":"R","msg":)" + received + "}") ==
           "0.0 W -> 1.0\n1.0 R <- 0.0\n";
  };
  CHECK(pairs("-3.0", R"("-3")"));
  CHECK(pairs("18446744073709551615", R"("18446744073709551615")"));
  CHECK(pairs("123456789012345678901234567890", "123456789012345678901234567890"));
  CHECK(!pairs("123456789012345678901234567890", "123456789012345678901234567891"));
  CHECK(!pairs("1", R"("01")"));
  CHECK(!pairs("1", "4294967297"));
  CHECK(!pairs("18446744073709551615", "-1"));
  CHECK(!pairs(R"("")", R"("")"));
}

TEST_CASE("without msg, each channel is first in, first out") {
  CHECK(read(R"({"pid":0,"kind":"W","peer":9,"tag":"a"}
                {"pid":0,"kind":"W","peer":9,"tag":"b","name":"mine"}
                {"pid":0,"kind":"W","peer":9,"tag":"a"}
                {"pid":0,"kind":"W","peer":9,"tag":7,"comm":"rows"}
                {"pid":0,"kind":"W","peer":9,"tag":"7"}
                {"pid":0,"kind":"W","peer":9,"tag":7,"name":"out"}
                {"pid":9,"kind":"R","peer":0,"tag":7,"name":"in"}
                {"pid":9,"kind":"R","peer":0,"tag":"b"}
                {"pid":9,"kind":"R","peer":0,"tag":"a"}
                {"pid":9,"kind":"R","peer":0,"tag":7,"comm":"columns"})") ==
        "omitted 2: field 'comm': text\n"
        "omitted 1: field 'tag': text beside a different name\n"
        "0.0 W name=a peer=9 -> 9.2\n"
        "0.1 W name=mine peer=9 -> 9.1\n"
        "0.2 W name=a peer=9\n"
        "0.3 W peer=9 tag=7\n"
        "0.4 W name=7 peer=9 tag=7\n"
        "0.5 W name=out peer=9 tag=7 -> 9.0\n"
        "9.0 R name=in peer=0 tag=7 <- 0.5\n"
        "9.1 R name=b peer=0 <- 0.1\n"
        "9.2 R name=a peer=0 <- 0.0\n"
        "9.3 R peer=0 tag=7\n");
}

TEST_CASE("fields are kept, or counted") {
  CHECK(read_fields(R"("Level":-3,"rank":4,"name":12)") == "process 0 has rank 4\n0.0 U name=12 Level=-3\n");
  CHECK(read_fields(R"("buf":18446744073709551600)") == "0.0 U buf=-16\n");
  CHECK(read_fields(R"("buf":"0x7f00")") == "0.0 U buf=32512\n");
  CHECK(read_fields(R"("a":"x","b":true,"c":[1,{"pid":2}],"d":{"e":"}"},"index":0,"msg":1,"time":1.5,"z":1e30)") ==
        "omitted 1: field 'a': text\n"
        "omitted 1: field 'b': true or false\n"
        "omitted 1: field 'c': a nested value\n"
        "omitted 1: field 'd': a nested value\n"
        "omitted 1: field 'index': it follows from the trace\n"
        "omitted 1: field 'msg': on a user event\n"
        "omitted 1: field 'time': not a whole number of 64 bits\n"
        "omitted 1: field 'z': not a whole number of 64 bits\n"
        "0.0 U\n");
}

TEST_CASE("a bad line is refused with its place and cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"kind":"W"})", R"(no "pid")"},
      {R"({"pid":0})", R"(no "kind")"},
      {R"({"pid":-1,"kind":"W"})", R"("pid" must be a whole number from 0 to 2^63 - 1, not -1)"},
      {R"({"pid":0,"kind":"\u001b"})", R"(multicast or user, not "\u001b")"},
      {R"({"pid":0,"kind":"W","msg":[1]})", "a number or text"},
      {R"({"pid":0,"kind":"W","peer":"db"})", "the pid of the other end"},
      {R"({"pid":0,"kind":"U","rank":2})", "has rank 2 here, and had rank 1 before"},
      {R"({"pid":0,"PID":1,"kind":"U"})", R"(gives "PID" twice)"},
      {R"({"pid":0,"kind":"U","x":1,"x":2})", R"(gives "x" twice)"},
      {R"({"pid":0,"kind":W})", "text needs double quotes"},
      {R"({"pid":0 "kind":"W"})", "not valid JSON"},
      {R"({'pid':0,'kind':'W'})", "not valid JSON"},
      {R"({"pid":0,"kind":"U","x":{"a":1})", "not valid JSON"},
      {R"({"pid":0,"kind":"U"}{"pid":0,"kind":"U"})", "a line of its own"},
      {R"({"pid":0,"kind":"U","x":{}}{"pid":0,"kind":"U"})", "a line of its own"},
      {"{\"pid\":0,\"kind\":\"U\"},\n", "comma after the event"},
      {R"({"pid":0,"ki)", "truncated"},
      {"{\"pid\":0,\"kind\":\"U\",\"name\":\"caf\xe9\"}", "not UTF-8"},
      {"\xff\xfe{", "UTF-16"},
      {R"([{"pid":0,"kind":"U"}])", "JSON array"},
      {"[\n", "JSON array"},
      {"{\n  \"pid\": 0\n}\n", "pretty-printed"},
      {"[info] started\n", "expected an event"},
      {R"({"clew":{"complete":0}})", "true or false"},
      {R"({"clew":{"attributes":{"x":"pid"}}})", "the name of a user attribute"}};
  for (const auto& [line, cause] : cases) {
    const std::string content = "{\"pid\":0,\"kind\":\"U\",\"rank\":1}\n\n" + line;
    CHECK_THROWS_AS(read(content), InputError);
    CHECK_THROWS_WITH(read(content), Contains("t.jsonl:3: ") && Contains(cause));
  }
}

TEST_CASE("an error far into a .jsonl file has its own line, whichever thread finds it") {
  std::string lines;
  for (int i = 0; i < 50'000; ++i) lines += "{\"pid\":0,\"kind\":\"U\"}\n";
  CHECK_THROWS_WITH(read(lines + "{\"pid\":0}\n" + lines + "oops\n"), Contains("t.jsonl:50001: the event has no"));
}

TEST_CASE("a line may be longer than the pieces in which a file is read") {
  CHECK(read_fields(R"("name":")" + std::string(1 << 20, 'x') + '"').size() == (1 << 20) + 12);
}

TEST_CASE("writing then reading gives the same trace") {
  for (const Trace& trace :
       {rich_trace(), trace_of({}), trace_of({"", ""}), trace_of({"U"}), generate_halo(6, 90'000)}) {
    CHECK(read(written(trace)) == describe(trace));
  }
}

TEST_CASE("a plain trace is written as plain events") {
  CHECK(written(trace_of({"W_north#a,bytes=8 U_3", "R#a", ""})) ==
        R"({"pid":0,"kind":"W","name":"north","msg":1,"bytes":8,"tag":null,"clew":{"processes":{"2":2}}}
{"pid":0,"kind":"U","tag":3}
{"pid":1,"kind":"R","msg":1}
)");
  CHECK(written(trace_of({"U_caf\xe9\x7f"})) == "{\"pid\":0,\"kind\":\"U\",\"name\":\"caf\\ufffd\\u007f\"}\n");
}

}  // namespace
}  // namespace clew::test
