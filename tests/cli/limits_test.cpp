// The limits of docs/limits.md, each passed under caps on memory and CPU time.

#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch.hpp>

#include "store/base/cpu_executor.hpp"
#include "store/file/tables.hpp"
#include "store/hypergraph/hypergraph.hpp"
#include "store/trace/event.hpp"
#include "store/wire/cuda_record.hpp"
#include "store/wire/record.hpp"
#include "tests/support/shell.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

void check_capped(const Sandbox& box, const std::string& command, int status, const std::string& cause,
                  int megabytes = 800) {
  const Outcome outcome = box.run(capped(megabytes) + command);
  INFO(command);
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err.substr(0, 1000), Contains(cause));
}

/// `count` copies of `text`, in which {0} is the copy's number from 0, and {1} the next one's.
std::string numbered_copies(int count, std::string_view text) {
  std::string copies;
  for (int i = 0; i < count; ++i) copies += fmt::format(fmt::runtime(text), i, i + 1);
  return copies;
}

std::string user_events(int count) { return "pid,kind\n" + numbered_copies(count, "0,U\n"); }

/// The header, and zeros up to a block.
template <class Header>
std::string recorder_file(const Header& header) {
  return std::string(reinterpret_cast<const char*>(&header), sizeof header).append(wire::block_size - sizeof header, 0);
}

TEST_CASE("a pattern past a limit is exit 2") {
  const Sandbox box;
  box.write("t.jsonl", R"({"pid":0,"kind":"U"})");
  box.write("half.chain", std::string(600'000, ' '));
  box.run(R"(for i in $(seq 201); do echo "import \"$((i + 1)).chain\";" >$i.chain; done; touch 202.chain)");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"import \"/dev/zero\";", "at most 1048576 bytes"},
      {"import \"half.chain\";" + std::string(600'000, ' '), "a pattern is at most 1048576 bytes"},
      {"import \"1.chain\";", "imports nest more than 200 deep"},
      {"ch a = " + std::string(100'000, '(') + "W" + std::string(100'000, ')') + ";", "nest more than 200 deep"},
      {"ch a = W[" + std::string(100'000, '!') + "1];", "nest more than 200 deep"},
      {"ch c0 = W;" + numbered_copies(1001, "ch c{1} = c{0} R;"), "nests more than 1000"},
      {"ch a = W{100001};", "a repeat count is at most 100000"},
      {"ch a = (((W R){99999} U){99999} M){99999};", "more than 1000000 steps"},
      {numbered_copies(20, "ch c{0} = (W R U M){{99999}}; expect no c{0};"), "more than 4000000 steps"},
      {"ch a = W {" + numbered_copies(65, "v{0} = 1;") + "};", "at most 64 variables"},
      {"ch a = W[" + numbered_copies(40, "-pid + (") + "pid" + std::string(40, ')') + "];", "more than 32 operations"},
      {"match m = W;" + numbered_copies(1001, "with m foreach m compute a{0} = 1;"), "at most 1000 attributes"},
      {"match m = W; with m foreach m where " + numbered_copies(65, "count(W) + ") + "1;", "at most 64 aggregates"},
      {"ptch a(" + numbered_copies(64, "p{0}, ") + "last) = a;", "at most 64 parameters"}};
  for (const auto& [text, cause] : cases) {
    box.write("p.chain", text);
    check_capped(box, "clew match t.jsonl p.chain", 2, cause);
  }
  check_capped(box, "clew match t.jsonl /dev/zero", 2, "a pattern is at most 1048576 bytes");
  check_capped(box, "cat half.chain half.chain | clew repl t.jsonl", 2, "a line is at most 1048576 bytes");
}

TEST_CASE("the REPL refuses a long line before its end, and goes on after it") {
  const Sandbox box;
  box.run("clew generate halo --processes 4 --events 4e3 -o t.clew");
  // The second line comes only if the first is refused while it is still open.
  box.write("feed.sh", R"(head -c 2M /dev/zero
    for _ in $(seq 600); do test -s errors && printf '\nW @ @\n' && break; sleep 0.1; done)");
  CHECK(box.run(capped(800) + "sh feed.sh | clew repl t.clew 2>errors").status == 2);
  CHECK_THAT(box.read("errors"), Contains("stdin:1: error: a line is at most 1048576 bytes") && Contains("stdin:2:"));
}

TEST_CASE("an option past a limit is exit 2") {
  const Sandbox box;
  box.write("t.csv", user_events(1));
  check_capped(box, "clew top t.csv --by pid,peer,tag,comm,op,site,name", 2, "at most 6 attributes");
  check_capped(box, "printf 'U\\nmore 100001\\n' | clew repl t.csv", 2, "'more' lists at most 100,000");
}

TEST_CASE("a search past a budget is exit 3") {
  const Sandbox box;
  box.write("t.csv", user_events(4000));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"match --budget 1e6 -e '{n = 0;} (U {n = n + 1;} | U {n = n + 2;})+ {assert n < 0;}'",
       "the search from there passed its budget of 1000000 steps"},
      {"match --budget 1e5 -e '{n = 0;} (U {n = n + 1;})++ {assert n < 0;}'",
       "the search from all events together passed its budget of 6500000 steps"},
      {"check --budget 1e5 -e 'pch P = W onall {0}; expect some for i in 0 .. 1 << 60 (P?);'",
       "the work on it passed its budget of 500000 steps"},
      {"query --budget 1e5 -e 'match m = U; with m foreach chain where overlaps(m, chain);'",
       "the work on it passed its budget of 500000 steps"}};
  for (const auto& [words, cause] : cases) check_capped(box, "clew " + words + " t.csv --engine cpu", 3, cause);
  // So it was the query that gave up, and not its match.
  CHECK(box.run("clew query --budget 1e5 -e 'match m = U; owners(m);' t.csv --engine cpu").out == "{0}\n");
}

TEST_CASE("a search with too many open choices is exit 3", "[large]") {
  const Sandbox box;
  box.write("t.csv", user_events(20'000));
  box.write("p.chain", "ch a = {n = 0;} U[index == 0] (U" + numbered_copies(4000, "({{n = 1;}} | {{n = 2;}})") +
                           ")*+ {assert n < 0;};");
  // The choices alone fill 1 GiB.
  check_capped(box, "clew match t.csv p.chain --engine cpu --budget 1e10", 3, "limit of 67108864 open choices",
               wide_build ? 3200 : 1600);
}

TEST_CASE("diagnose rules out races behind a synchronous send in little time and memory", "[large]") {
  // Only the ssend orders rank 2's sends after the wildcards, and each plain search for it would go back over the user
  // events.
  const Sandbox box;
  box.write("t.csv", "pid,kind,op,peer,tag,any_source\n" +
                         numbered_copies(10'000, "1,W,send,0,{1},\n0,R,recv,1,{1},1\n") +
                         "2,W,ssend,0,0,\n0,R,recv,2,0,\n" + numbered_copies(10'000, "2,U,,,,\n") +
                         numbered_copies(10'000, "2,W,send,0,{1},\n0,R,recv,2,{1},\n"));
  CHECK_THAT(box.run(capped(800) + "clew diagnose t.csv").out,
             !Contains("wildcard-race") && Contains("0 errors, 0 warnings"));
}

TEST_CASE("what is past the limit of an import or a report is counted") {
  const Sandbox box;
  box.write("t.csv", user_events(1000));
  box.write("t.json", R"([{"ph":"i","name":"a","pid":1,"tid":1,"ts":1,"args":{)" + numbered_copies(66, R"("a{0}":1,)") +
                          R"("last":1}}])");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"info t.json --json", R"({"reason":"arguments whose name came after 64 others","count":3})"},
      {"check t.csv -e 'expect no U' --limit 1000 --engine cpu", "... and 900 more; --limit shows up to 100"}};
  for (const auto& [words, count] : cases) CHECK_THAT(box.run(capped(800) + "clew " + words).out, Contains(count));
}

TEST_CASE("a page shows fewer events to stay under 10 MB", "[large]") {
  const Sandbox box;
  box.write("t.csv", "pid,kind,name\n" + numbered_copies(20'000, "0,U,{0}" + std::string(200, '<') + '\n'));
  check_capped(box, "clew view t.csv -o t.html --engine cpu", 0, " of 20,000 events");
  CHECK(std::filesystem::file_size(box.path("t.html")) <= 10'000'000);
}

TEST_CASE("a trace past a limit is exit 3") {
  const Sandbox box;
  box.run("for ending in jsonl csv log; do ln -s /dev/zero endless.$ending; done");
  box.run("for ending in json csv log; do ln -s /dev/stdin in.$ending; done");
  const std::string endless_lines = "yes " + std::string(1000, 'x');
  box.write("attributes.jsonl", R"({"pid":0,"kind":"U")" + numbered_copies(257, R"(,"a{0}":1)") + "}");
  box.write("cells.csv", "pid,kind\n" + std::string(32 << 20, ','));
  box.write("a.log", std::string(100, 'a') + "!\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"clew generate halo --processes 64 --events 1e11 -o a.clew",
       "at most " + std::to_string(max_events) + " events"},
      {"clew generate halo --processes 4 --events 1e10 -o a.clew",
       wide_build ? "a process has at most 2000000000 events" : "a build with -DCLEW_WIDE=ON takes more"},
      {"clew generate halo --processes 2e7 --events 2e9 -o a.clew", "at most 16777216 processes"},
      {"clew info attributes.jsonl", "attributes.jsonl:1: a trace has at most 256 user attributes"},
      {"clew info endless.jsonl", "endless.jsonl:1: a line has at most 64 MiB"},
      {"clew match endless.jsonl -e W --window 9 --engine cpu", "endless.jsonl:1: a line has at most 64 MiB"},
      {"clew info endless.csv", "endless.csv:1: a line has at most 64 MiB"},
      {"clew info endless.log", "endless.log:1: a line has at most 64 MiB"},
      {"(echo '[{'; cat /dev/zero) | clew info in.json", "in.json:1: a record has at most 64 MiB"},
      {"(echo pid,kind,name; echo '0,U,\"'; " + endless_lines + ") | clew info in.csv",
       "in.csv:2: a row has at most 64 MiB"},
      {"(echo a {; " + endless_lines + ") | clew info in.log --log-pattern '(?<host>a) (?<clock>{[^}]*+})'",
       "in.log:1: an event has at most 64 MiB"},
      {"clew info cells.csv", "cells.csv:2: a row has at most 65536 cells"},
      {"clew info a.log --log-pattern '(?<host>(a|aa)+)+(?<clock>$)'", "the regular expression takes too much work"},
      {"clew generate halo --processes 4 --events 4e3 -o a.clew; clew convert a.clew -o a.dot", "at most 2000 events"}};
  for (const auto& [command, cause] : cases) check_capped(box, command, 3, cause);
}

TEST_CASE("a column or a hypergraph that is too large is refused before it is read") {
  CHECK_THROWS_WITH(frame_of(clew_version, {Words(nullptr, size_t{1} << 32)}), Contains("at most 32 GiB"));
  const size_t members = size_t{1} << 31;
  CHECK_THROWS_WITH(store_members(CpuExecutor(), {nullptr, members}, {nullptr, members}),
                    Contains("a store has at most 2147483647"));
}

TEST_CASE("gzip data that grows too much is refused long before its end") {
  const Sandbox box;
  box.write("blank", std::string(1 << 20, ' ') + '\n');
  box.run("gzip blank; cat $(yes blank.gz | head -n 4096) >bomb.gz; mkdir tmp");
  box.run("ln -s bomb.gz bomb.jsonl.gz; ln -s bomb.gz bomb.clew.gz");
  // One that is read as a stream, and one that is unpacked first.
  for (const std::string command : {"clew info bomb.jsonl.gz", "clew info bomb.clew.gz"}) {
    check_capped(box, "export TMPDIR=tmp; " + command, 3, "past 128 MiB, gzip data may grow at most 256-fold");
  }
  CHECK(std::filesystem::is_empty(box.path("tmp")));
}

TEST_CASE("a header that claims a huge size allocates nothing") {
  const Sandbox box;
  SECTION("gzip") {
    box.run(R"(echo | gzip | head -c -4 >a.jsonl.gz; printf '\377\377\377\377' >>a.jsonl.gz)");
    check_capped(box, "clew info a.jsonl.gz", 2, "the gzip data is damaged");
  }
  SECTION("a table of a .clew file") {
    const Words table = host_buffer<uint64_t>(1 << 17);
    std::ranges::fill(table.span(), 1'000'000'000);  // zlib could make a gigabyte of this megabyte.
    box.write("a.clew", frame_of(clew_version, {table}).append(bytes_of(table.span())));
    check_capped(box, "clew info a.clew", 2, "the file's column table is damaged");
  }
  SECTION("a rank's file") {
    wire::FileHeader header{};
    header.magic = wire::magic;
    header.version = wire::version;
    header.stage = wire::Stage::Running;
    header.identity.world_size = max_processes;
    header.checksum = header.identity.checksum();
    box.write("rank-0", recorder_file(header));
    check_capped(box, "clew info .", 3, "the records of 1 of 16777216 ranks, and at most 65536 may be missing");
  }
  SECTION("a file of the CUDA recorder") {
    wire::gpu::FileHeader header{};
    header.magic = wire::gpu::magic;
    header.version = wire::gpu::version;
    header.used = uint64_t{1} << 40;
    box.write("cuda-0", recorder_file(header));
    check_capped(box, "clew info .", 2, "holds no trace");
  }
}

#ifndef CLEW_CANNOT_CAP_MEMORY
TEST_CASE("want of memory is exit 3") {
  check_capped(Sandbox(), "clew generate halo --processes 4 --events 2e9 -o a.clew", 3, "out of memory");
}
#endif

}  // namespace
}  // namespace clew::test
