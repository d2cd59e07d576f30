// The sweep's loops, the short searches and the scan for `per` against the backtracker and the sort, which the oracle
// checks. Random logs have no runs of thousands of events, and few keys.

#include <catch2/catch.hpp>
#include <random>

#include "matcher/engine/engine.hpp"
#include "matcher/patterns.hpp"
#include "store/trace/trace_builder.hpp"
#include "tests/support/gpu.hpp"

namespace clew::test {
namespace {

/// Each process repeats a short word of the user events a, b, c and x, and now and then stumbles or takes another word.
Trace phases(unsigned seed) {
  std::minstd_rand random(seed);
  TraceBuilder trace;
  const std::array names{trace.text("a"), trace.text("b"), trace.text("c"), trace.text("x")};
  const std::array<std::string_view, 6> words{"01", "012", "0", "0313", "00102", "3"};
  for (int64_t pid = 0; pid < 5; ++pid) {
    std::string_view word = words[(seed + pid) % words.size()];
    for (size_t event = 0, end = 1 + random() % 15'000; event < end; ++event) {
      trace.add({{pid}, Kind::User, names[word[event % word.size()] - '0']});
      trace.set(attribute::tag, static_cast<int64_t>(random() % 3'000));
      trace.set(attribute::bytes, static_cast<int64_t>(random() % 3) << 40);
      if (random() % 6'000 == 0) trace.add({{pid}, Kind::User, trace.text("end")});
      if (random() % 9'000 == 0) word = words[random() % words.size()];
    }
    if (pid != 2) trace.add({{pid}, Kind::User, trace.text("end")});
  }
  for (const TextId name : names) trace.add({{5}, Kind::User, name});
  return std::move(trace).finish();
}

std::vector<uint64_t> starts(const Trace& trace, const std::string& chain, const EngineOptions& options) {
  const Patterns patterns({"test", chain}, SourceForm::CommandLine, trace);
  const Bitmap bits = make_engine(trace, options)->start_bits(*patterns.chain());
  return {bits.data(), bits.data() + bits.size()};
}

void compare_with_backtracker(const std::string& chain, const std::vector<EngineOptions>& engines) {
  size_t full_words = 0;
  for (unsigned seed = 1; seed <= 6; ++seed) {
    CAPTURE(chain, seed);
    const Trace trace = phases(seed);
    const std::vector<uint64_t> expected = starts(trace, chain, {.choice = EngineChoice::Cpu, .sweep = false});
    for (const EngineOptions& options : engines) REQUIRE((starts(trace, chain, options) == expected));
    full_words += expected.size() - std::ranges::count(expected, 0U);
  }
  CHECK(full_words > 0);
}

const std::vector<std::string> loops_and_keys{"(a b)+ end",
                                              "(a b c?)+ end",
                                              "(_ _)+ end",
                                              "(_ _ _ _ _ _ _ _)+ end",
                                              "(a+ b | a c | c)+ end",
                                              "(a b)+ end wrt [a, b, c, end]",
                                              "(a | b b)+ end wrt [a, b, end]",
                                              "(_ !(c) _)+ end",
                                              "(a b)*+ end",
                                              "_ !((a | b | x _)+ end)",
                                              "a b wrt [a, b] per tag",
                                              "(a | b) _ _ wrt [_] per tag, bytes",
                                              "(a | b)+ a b wrt [a, b] per bytes"};

const std::vector<std::string> blocks{
    // Some starts take more steps than a short search has, also inside a negation.
    "a {n = 0;} (U[tag > 90] {n = n + 1;})*+ {assert n % 3 == 1;}",
    "p: a !(U[tag > 90]* q: U {assert tag(q) % 64 == tag(p) % 64;})",
    // The stack overflows.
    "p: a (q: U {assert tag(q) > tag(p);} | !(_ !(_ !(_ !(_ !(_ !(_ !(_ !(_ !(U[tag > 1500])))))))))) _",
    // A way that fails has changed a variable that the next reads.
    "p: a {n = tag(p);} (q: U {n = n + tag(q);} | r: U {n = n - tag(r);} | _) (_ {n = n * 2;})? {assert n % 5 == 0;}",
    // Skipped steps would divide by zero.
    "p: a q: U {assert (tag(p) % 2 == 0 || 6 / (tag(p) % 2) == 6 && tag(q) % 3 != 0) && 1 / (tag(q) % 3) < 1;}",
    // More waiting operands, and more variables, than a bundle has room for.
    "U[(tag + 1) * ((tag + 2) * ((tag + 3) - ((tag + 4) * ((tag + 5) - (tag * tag + 6))))) % 7 == 0] b",
    "p: a {i = tag(p); j = i+1; k = j*i; l = k-3; m = l+j; n = m*2; o = n+k; s = o-l;} _ {assert s % 3 == 0;}"};

}  // namespace

TEST_CASE("loops over long runs, and many keys") {
  compare_with_backtracker(GENERATE(from_range(loops_and_keys)), {{.choice = EngineChoice::Cpu}});
}

TEST_CASE("short searches leave to the backtracker what is too much for them") {
  compare_with_backtracker(GENERATE(from_range(blocks)),
                           {{.choice = EngineChoice::Cpu}, {.choice = EngineChoice::Cpu, .lockstep = false}});
}

TEST_CASE("loops over long runs, and blocks, on the GPU", "[gpu]") {
  require_gpu();
  compare_with_backtracker(GENERATE(from_range(loops_and_keys), from_range(blocks)), {{.choice = EngineChoice::Cuda}});
}

TEST_CASE("two keys with one digest stay apart") {
  TraceBuilder builder;
  for (const int64_t tag : {0, 1, 0}) {
    builder.add({{0}, Kind::User});
    builder.set(attribute::tag, tag);
    builder.set(attribute::bytes, static_cast<int64_t>(std::rotl(tag * uint64_t{0x9E3779B97F4A7C15}, 29)));
  }
  const Trace trace = std::move(builder).finish();
  CHECK(starts(trace, "U U wrt [U] per tag, bytes", {.choice = EngineChoice::Cpu}) == std::vector<uint64_t>{0b001});
}

}  // namespace clew::test
