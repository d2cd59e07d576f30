#include "store/file/clew_file.hpp"

#include <catch2/catch.hpp>
#include <set>

#include "store/file/stored_trace.hpp"
#include "store/file/tables.hpp"
#include "store/formats/halo.hpp"
#include "store/trace/runs.hpp"
#include "store/trace/trace_builder.hpp"
#include "tests/support/notation.hpp"
#include "tests/unit/formats/imported.hpp"
#include "tests/unit/formats/samples.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

std::string bytes_of(const Trace& trace) {
  const Sandbox box;
  save_trace(trace, box.path("t.clew"));
  return box.read("t.clew");
}

Trace opened(const std::string& bytes, const ReadOptions& options = {}) { return imported("t.clew", bytes, options); }

ReadOptions with(bool ReadOptions::* flag) {
  ReadOptions options;
  options.*flag = true;
  return options;
}

/// The message, less the file's name and the advice, with which these bytes are refused.
std::string refusal(const std::string& bytes) {
  try {
    opened(bytes).view();
  } catch (const InputError& error) {
    const std::string message = error.what();
    const std::string name = "t.clew: ";
    REQUIRE_THAT(message, Contains(name));
    return message.substr(0, message.find("; 'clew convert")).substr(message.find(name) + name.size());
  }
  FAIL("the file was accepted");
  return {};
}

std::string framed(uint32_t version, const std::vector<Words>& sections) {
  const Sandbox box;
  OutputFile file(box.path("t.clew"));
  write_sections(file, version, sections);
  file.commit();
  return box.read("t.clew");
}

/// The file of `trace`, but with one column of `other`.
std::string with_column_of(const Trace& trace, const Trace& other, ColumnId id) {
  std::vector<PackedColumn> columns = pack_trace(Processor::Cpu, trace.data());
  columns[id.value] = pack_trace(Processor::Cpu, other.data())[id.value];
  std::vector<Words> sections = write_tables(trace, columns);
  for (const PackedColumn& column : columns) append_column_sections(column, sections);
  return framed(clew_version, sections);
}

/// Two processes of two blocks each: the first sends, the second receives, and each event has a time.
Trace four_blocks() {
  TraceBuilder builder;
  for (const auto& [pid, kind] : {std::pair{Pid{0}, Kind::Send}, {Pid{1}, Kind::Receive}}) {
    for (int64_t index = 0; index < 2 * int64_t{block_rows}; ++index) {
      builder.add({pid, kind, builder.text(index * index % 11 < 5 ? "a" : "b")});
      builder.set(attribute::time, index * index % 1009);
      builder.enqueue({{0}, {1}, 0, 0});
    }
  }
  return std::move(builder).finish();
}

/// Flips the first byte of a block.
std::string with_damage(const Trace& trace, ColumnId id, uint32_t block) {
  const PackedColumn column = pack_trace(Processor::Cpu, trace.data())[id.value];
  std::string bytes = bytes_of(trace);
  const size_t payload = bytes.find({reinterpret_cast<const char*>(column.payload.data()), 8 * column.payload.size()});
  bytes.at(payload + 8 * column.view().offsets[block]) ^= 1;
  return bytes;
}

TEST_CASE("a .clew file gives back its trace") {
  for (const Trace& trace : {rich_trace(), trace_of({}), trace_of({"", "U"}), four_blocks()}) {
    const std::string bytes = bytes_of(trace);
    CHECK((describe(opened(bytes)) == describe(trace)));
    CHECK((bytes_of(opened(bytes)) == bytes));
    CHECK((describe(opened(bytes, with(&ReadOptions::salvage))) == describe(trace)));
  }
}

TEST_CASE("a file of each version still opens") {
  STATIC_REQUIRE(clew_version == 1);  // A new version adds its files here.
  CHECK(describe(load_trace(CLEW_SOURCE_DIR "/tests/unit/formats/version_1.clew")) == describe(rich_trace()));
  CHECK((describe(load_trace(CLEW_SOURCE_DIR "/tests/unit/formats/version_1_blocks.clew")) ==
         describe(patterned_trace())));
}

TEST_CASE("a section that is summed in many pieces is whole, and checked to its end") {
  const Trace trace = generate_halo(7, 4'000'000);
  const std::string bytes = bytes_of(trace);
  CHECK(bytes.size() < trace.event_count());
  const Trace again = opened(bytes);
  CHECK(std::ranges::equal(std::span(again.view().links, trace.event_count()), trace.data().links.span()));
  CHECK(refusal(with_damage(trace, column::links, trace.event_count() / block_rows)) ==
        "the file's link column is damaged");
}

TEST_CASE("a file cut anywhere is refused") {
  const std::string bytes = bytes_of(rich_trace());
  CHECK(refusal("") == "the file is empty");
  for (size_t size = 1; size < bytes.size(); ++size)
    REQUIRE_THAT(refusal(bytes.substr(0, size)), Contains("truncated"));
  CHECK_THAT(refusal(bytes + "x"), Contains("the file goes on"));
}

TEST_CASE("any flipped byte is refused, and its section named") {
  const std::string bytes = bytes_of(rich_trace());
  std::set<std::string> messages;
  size_t salvaged = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string flipped = bytes;
    flipped[at] ^= 1 << at % 8;
    REQUIRE_THAT(*messages.insert(refusal(flipped)).first, Contains("is damaged"));
    try {
      const Trace trace = opened(flipped, with(&ReadOptions::salvage));
      REQUIRE(trace.event_count() == rich_trace().event_count());
      ++salvaged;
    } catch (const InputError&) {
      REQUIRE_THAT(refusal(flipped),
                   Catch::Matches(".*(header|section list|(column|process|class) table|class column).*"));
    }
  }
  CHECK(salvaged > bytes.size() / 2);
  for (const std::string& part :
       std::vector<std::string>{"header", "section list", "column table", "process table", "class table", "text table",
                                "omission table", "note table", "count table", "class column", "link column",
                                "other-end column", "'tag' column", "'tag' column's index"}) {
    CHECK(messages.contains("the file's " + part + " is damaged"));
  }
}

TEST_CASE("a column that was not checked at first is checked when it is read") {
  const ColumnId time = column::of(attribute::time);
  const Trace whole = four_blocks();
  const Trace trace = opened(with_damage(whole, time, 2), with(&ReadOptions::directory_only));
  CHECK(counts_of(trace).ranges[attribute::time.value].events == whole.event_count());
  CHECK(trace.view({column::links}).partner({0}) == EventId{2 * block_rows});
  CHECK_THROWS_WITH(trace.value(time, {2 * block_rows}), Contains("'time' column is damaged"));
  CHECK(trace.value(time, {5}) == 25);
  CHECK_THROWS_WITH(trace.view(), Contains("'time' column is damaged") && Contains("--salvage"));
  CHECK_THROWS_WITH(bytes_of(trace), Contains("'time' column is damaged"));
}

TEST_CASE("salvage keeps every whole block") {
  const Trace whole = four_blocks();
  const auto salvaged = [](const std::string& bytes) { return opened(bytes, with(&ReadOptions::salvage)); };
  const auto timed = [](const Trace& trace) { return counts_of(trace).ranges[attribute::time.value].events; };
  const EventId lost{block_rows};
  const EventId its_receive{3 * block_rows};

  SECTION("an attribute loses one block") {
    const Trace trace = salvaged(with_damage(whole, column::of(attribute::time), 1));
    CHECK(timed(trace) == uint64_t{3} * block_rows);
    CHECK(trace.view().recorded(lost, attribute::time) == absent);
    CHECK(trace.data().omissions == std::vector<Omission>{{"field 'time': damaged in the file", block_rows}});
    CHECK_FALSE(trace.data().complete);
  }
  SECTION("the other end mends a link") {
    CHECK((describe(salvaged(with_damage(whole, column::links, 1))) == describe(whole)));
  }
  SECTION("lost events keep their places") {
    const Trace trace = salvaged(with_damage(whole, column::classes, 1));
    REQUIRE(trace.event_count() == whole.event_count());
    CHECK(trace.text(trace.class_of(lost).name) == "lost");
    CHECK(trace.class_of(its_receive).linkage == Linkage::None);
    CHECK(trace.view().partner({7}) == EventId{2 * block_rows + 7});
    CHECK(timed(trace) == uint64_t{3} * block_rows);
  }
  SECTION("a cut takes the last blocks") {
    const std::string bytes = bytes_of(whole);
    CHECK(timed(salvaged(bytes.substr(0, bytes.size() - 100))) == uint64_t{3} * block_rows);
    CHECK_THROWS_WITH(salvaged(bytes.substr(0, 200)), Contains("nothing can be salvaged"));
  }
}

TEST_CASE("a newer version says so") {
  CHECK_THAT(refusal(framed(clew_version + 1, {})), Contains("a newer clew wrote this file"));
}

TEST_CASE("sound checksums do not excuse unsound content") {
  CHECK(refusal(framed(1, {})) == "the file's section list is damaged");
  CHECK(refusal(framed(1, {deflate_table(std::string(5, '\0') + "\xff\xff\xff\xff")})) ==
        "the file's column table is damaged");
  const Trace pairs = trace_of({"W#1 W#2", "R#1 R#2"});
  CHECK(refusal(with_column_of(pairs, trace_of({"U U_a", "U_b U_c"}), column::classes)) ==
        "the file's class column is damaged");
  CHECK(refusal(with_column_of(pairs, trace_of({"W#1 R#1", "W#2 R#2"}), column::links)) ==
        "the file's link column is damaged");
}

TEST_CASE("a table is read however well it shrank") {
  TraceBuilder builder;
  builder.add({{0}, Kind::User, builder.text(std::string(1 << 20, 'a'))});
  const Trace trace = opened(bytes_of(std::move(builder).finish()));
  CHECK(trace.text(trace.class_of({0}).name).size() == 1 << 20);
}

TEST_CASE("a table that claims an exabyte allocates nothing") {
  const Words table = deflate_table("x");
  table[0] = uint64_t{1} << 60;
  CHECK(refusal(framed(1, {table})) == "the file's column table is damaged");
}

}  // namespace
}  // namespace clew::test
