// Seeded random scripts on seeded random traces. CLEW_TEST_SCALE, a percentage, scales the number of traces, and
// CLEW_TEST_SEED says which seed comes first.
#include <catch2/catch.hpp>
#include <cstdlib>
#include <iostream>

#include "tests/oracle/differential/comparison.hpp"
#include "tests/oracle/differential/random_chain.hpp"
#include "tests/oracle/differential/random_log.hpp"
#include "tests/support/gpu.hpp"

namespace clew::oracle {
namespace {

struct Plan {
  size_t traces;
  size_t scripts_a_trace;
  size_t least_events;
  size_t most_events;
  size_t most_processes;
  size_t most_ranks = 0;
};

/// What was compared, so that a test in which nothing matched does not pass.
struct Tally {
  size_t scripts = 0;
  std::map<Outcome, size_t> outcomes;
  std::set<std::string_view> matching_constructs;
  std::set<std::pair<std::string_view, bool>> verdicts;

  void add(const RandomScript& script, const Finding& finding) {
    ++scripts;
    ++outcomes[finding.outcome];
    if (finding.outcome == Outcome::Matched) {
      matching_constructs.insert(script.constructs.begin(), script.constructs.end());
    }
    if (finding.outcome == Outcome::TooHard) return;
    for (size_t at = 0; at < finding.verdicts.size(); ++at) {
      verdicts.emplace(script.expectations[at], finding.verdicts[at].passed);
    }
  }

  size_t percent(Outcome outcome) { return 100 * outcomes[outcome] / scripts; }
};

uint64_t first_seed() {
  const char* seed = std::getenv("CLEW_TEST_SEED");
  return seed == nullptr ? 1 : std::stoull(seed);
}

Tally compare(const Plan& plan, const std::vector<EngineOptions>& engines) {
  constexpr int most_reports = 5;
  int reports = 0;
  Tally tally;
  for (uint64_t seed = first_seed(), end = seed + scaled(plan.traces); seed < end; ++seed) {
    Dice dice(seed * 1'000'003 + plan.most_events);
    const size_t events = dice.between(plan.least_events, plan.most_events);
    const size_t processes = dice.between(1, dice.percent(50) ? plan.most_processes : 4);
    const size_t ranks = plan.most_ranks == 0 ? 0 : 1 + seed % plan.most_ranks;
    Comparison comparison(random_log(dice, events, processes), engines, ranks);
    for (size_t round = 0; round < plan.scripts_a_trace; ++round) {
      const RandomScript script = random_script(dice);
      const Finding finding = comparison.run(script.text);
      tally.add(script, finding);
      if (finding.disagreement.empty()) continue;
      FAIL_CHECK("seed " << seed << ", script " << round << ": " << finding.disagreement);
      REQUIRE(++reports < most_reports);
    }
  }
  std::cout << tally.scripts << " scripts on traces of " << plan.least_events << " to " << plan.most_events
            << " events: " << tally.outcomes[Outcome::Matched] << " matched, " << tally.outcomes[Outcome::NoMatch]
            << " did not, " << tally.outcomes[Outcome::Refused] << " refused, " << tally.outcomes[Outcome::TooHard]
            << " too hard for the oracle\n";
  return tally;
}

// Shares mean little in a run that was scaled far down, so the demands below start at a size.

void require_fair_shares(Tally tally) {
  REQUIRE(tally.outcomes[Outcome::Matched] > 0);
  if (tally.scripts < 200) return;
  CHECK(tally.percent(Outcome::Matched) >= 30);
  CHECK(tally.percent(Outcome::NoMatch) >= 3);
  CHECK(tally.percent(Outcome::Refused) >= 3);
  CHECK(tally.percent(Outcome::TooHard) <= 15);
  if (tally.scripts < 1000) return;
  for (const std::string_view construct : all_constructs) {
    CAPTURE(construct);
    CHECK(tally.matching_constructs.contains(construct));
  }
  for (const std::string_view expectation : all_expectations) {
    CAPTURE(expectation);
    CHECK(tally.verdicts.contains({expectation, false}));
    // Random atoms seldom pair up all over a trace.
    if (!expectation.starts_with("paired")) CHECK(tally.verdicts.contains({expectation, true}));
  }
}

TEST_CASE("random scripts on small traces") { require_fair_shares(compare({120, 40, 4, 60, 5}, cpu_engines())); }

TEST_CASE("random scripts on traces that cross words of a bitmap") {
  require_fair_shares(compare({30, 25, 100, 600, 20}, cpu_engines()));
}

TEST_CASE("random scripts on traces of thousands of events") {
  require_fair_shares(compare({6, 20, 2'000, 5'000, 150}, cpu_engines()));
}

TEST_CASE("random scripts on traces that threads share out", "[threads][large]") {
  require_fair_shares(compare({1, 12, 34'000, 40'000, 2'000}, cpu_engines()));
}

TEST_CASE("random scripts on traces that ranks share", "[threads]") {
  const std::vector<EngineOptions> engines{cpu_engines()[0], cpu_engines()[1]};
  require_fair_shares(compare({32, 32, 4, 60, 5, 4}, engines));
  require_fair_shares(compare({8, 20, 100, 600, 20, 8}, engines));
  require_fair_shares(compare({2, 10, 9'000, 12'000, 150, 3}, engines));
}

/// Requires agreement on 25 scripts for each of `traces` seeds. Returns how many of them matched.
template <class MakeComparison, class MakeScript>
size_t count_matching(size_t traces, MakeComparison make_comparison, MakeScript make_script) {
  size_t matched = 0;
  for (uint64_t seed = 1; seed <= traces; ++seed) {
    Dice dice(seed);
    Comparison comparison = make_comparison(dice, seed);
    for (size_t turn = 0; turn < 25; ++turn) {
      const Finding finding = comparison.run(make_script(dice));
      INFO("seed " << seed << ": " << finding.disagreement);
      REQUIRE(finding.disagreement.empty());
      matched += finding.outcome == Outcome::Matched ? 1 : 0;
    }
  }
  return matched;
}

TEST_CASE("loops of several parts, and side trips that may come back") {
  const std::initializer_list<const char*> parts{"_",
                                                 "W",
                                                 "R",
                                                 "_ _",
                                                 "W @ R",
                                                 "M @ R",
                                                 "_ @? R",
                                                 "_ @ _ _?",
                                                 "(R | U)",
                                                 "_ !(W)",
                                                 "_ <: @ R :>",
                                                 "W <: @ R _ :>",
                                                 "<: W @ R :> _",
                                                 "(_ U?)+",
                                                 "_[(3 - time) % 4 != 1]",
                                                 "_[(3 - time) / 2 % 3 != 0] @ R",
                                                 "_ !((_ @ R)+ U)"};
  const auto make_comparison = [](Dice& dice, uint64_t seed) {
    return Comparison(random_log(dice, dice.between(20, 300), dice.between(1, 5)), {cpu_engines().front()}, seed % 3);
  };
  const auto make_script = [&](Dice& dice) {
    const auto part = [&] { return std::string(dice.one_of(parts)) + " "; };
    std::string script = "ch x = (" + part();
    if (dice.percent(60)) script += dice.one_of({"", "| "}) + part();
    script += dice.one_of({")+ ", ")* ", ")++ ", "){2} "});
    script += part();
    script += dice.one_of({";", ";", "U;", "wrt [W, R, M, U[tag == 1]];", "wrt [_] per tag;"});
    return script;
  };
  CHECK(count_matching(scaled(40), make_comparison, make_script) >= 8 * scaled(40));
}

void compare_loops_without_choice(const EngineOptions& engine) {
  const std::initializer_list<const char*> rounds{"W @ R",
                                                  "R W @",
                                                  "@ R W",
                                                  "W @ _ _",
                                                  "W @? R W @ R",
                                                  "W !(@ R U) @ R",
                                                  "W @ R !(U)",
                                                  "W <: @ R :> R",
                                                  "W[time % 7 != 0] @ R",
                                                  "W {t = tag(W);} @ R {assert t != 2;}",
                                                  "hop",
                                                  "_ _"};
  const auto make_comparison = [&](Dice& dice, uint64_t /*seed*/) {
    return Comparison(random_log(dice, dice.between(20, 900), dice.between(1, 5)), {engine});
  };
  const auto make_script = [&](Dice& dice) {
    const std::string round = dice.one_of(rounds);
    std::string script = round == "hop" ? "ch hop = W @ R wrt [W, R]; ch x = (" : "ch x = (";
    script += std::string(round.starts_with('@') ? "W (" : "(") + round + dice.one_of({")+ ", ")* ", "){2,} "});
    script += dice.one_of({"R", "U", "M", "_[time % 5 == 0]", "_ !(W)"});
    script += dice.one_of({")", ")", ")+ _"});
    script += dice.one_of({";", ";", " wrt [W, R, M, U[tag == 1]];", " wrt [_] per tag;"});
    return script;
  };
  CHECK(count_matching(scaled(40), make_comparison, make_script) >= 10 * scaled(40));
}

TEST_CASE("loops that leave no choice") { compare_loops_without_choice(cpu_engines().front()); }

TEST_CASE("loops that leave no choice, on the GPU", "[gpu]") {
  test::require_gpu();
  compare_loops_without_choice(cuda_engines().front());
}

TEST_CASE("`ordered` on few matches, and on more processes than one replay takes") {
  std::map<bool, size_t> verdicts;
  for (uint64_t seed = 1; seed <= scaled(150); ++seed) {
    Dice dice(seed);
    const bool wide = seed % 10 == 0;
    Comparison comparison(random_log(dice, wide ? 700 : dice.between(10, 200), wide ? 300 : dice.between(2, 6)),
                          {cpu_engines()[3]});
    const auto rare_chain = [&] {
      const size_t one_in = wide ? 2 : dice.between(2, 30);
      return "_[time % " + std::to_string(one_in) + " == " + std::to_string(dice.below(one_in)) + "]" +
             dice.one_of({"", "", " _", " _? _?", " @ R", " @? R _"});
    };
    for (size_t round = 0; round < 6; ++round) {
      std::string script = "ch x = " + rare_chain();
      script += "; ch y = " + (dice.percent(30) ? "x" : rare_chain());
      script +=
          std::string("; expect ordered(x, y)") + dice.one_of({";", " per tag;", " per name, bytes;", " per pid;"});
      const Finding finding = comparison.run(script);
      INFO("seed " << seed << ": " << finding.disagreement);
      REQUIRE(finding.disagreement.empty());
      for (const Judgement& verdict : finding.verdicts) verdicts[verdict.passed] += verdict.checked != 0 ? 1 : 0;
    }
  }
  CHECK(verdicts[true] >= scaled(150) / 3);
  CHECK(verdicts[false] >= scaled(150) / 3);
}

TEST_CASE("random scripts on the GPU", "[gpu]") {
  test::require_gpu();
  require_fair_shares(compare({25, 40, 4, 60, 5}, cuda_engines()));
  require_fair_shares(compare({40, 25, 100, 600, 20}, cuda_engines()));
  require_fair_shares(compare({6, 20, 2'000, 5'000, 150}, cuda_engines()));
  require_fair_shares(compare({1, 12, 34'000, 40'000, 2'000}, cuda_engines()));
}

}  // namespace
}  // namespace clew::oracle
