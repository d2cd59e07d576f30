#include <catch2/catch.hpp>
#include <iterator>
#include <random>
#include <sstream>

#include "grammar/parse.hpp"
#include "outline.hpp"

namespace clew::test {
namespace {

using namespace std::string_literals;
using Table = std::vector<std::pair<std::string, std::string>>;

syntax::Script script_of(const std::string& text, SourceForm form = SourceForm::CommandLine) {
  return parse(Source("p", text), form);
}

/// The outline of the tree, or the first line of the error from its line number on.
std::string outcome(const std::string& text, SourceForm form = SourceForm::CommandLine) {
  try {
    return outline(script_of(text, form));
  } catch (const PatternError& error) {
    const std::string message = error.what();
    return message.substr(2, message.find('\n') - 2);
  }
}

void check_trees(const Table& table) {
  for (const auto& [text, tree] : table) {
    CAPTURE(text);
    CHECK(outcome(text) == tree);
  }
}

void check_values(const Table& table) {
  for (const auto& [text, tree] : table) check_trees({{"W[" + text + "]", "W[" + tree + "]"}});
}

struct Mistake {
  std::string text;
  std::string place;
  std::string phrase;
};

void check_mistakes(const std::vector<Mistake>& mistakes, SourceForm form = SourceForm::CommandLine) {
  for (const auto& [text, place, phrase] : mistakes) {
    CAPTURE(text.substr(0, 100));
    CHECK_THAT(outcome(text, form), Catch::StartsWith(place + ": error: ") && Catch::Contains(phrase));
  }
}

std::string times(const std::string& text, size_t count) {
  std::string repeated;
  while (count-- > 0) repeated += text;
  return repeated;
}

TEST_CASE("expressions group as the language says") {
  check_trees({
      {"W R | U", "(or (then W R) U)"},
      {"((W)) (R | U | M)", "(then W (or R U M))"},
      {"W R* U+ M?", "(then W (0.. R) (1.. U) (0..1 M))"},
      {"W*+ R++", "(then (0.. possessive W) (1.. possessive R))"},
      {"W{2} R{0,} U{1, 3} M{100000}", "(then (2..2 W) (0.. R) (1..3 U) (100000..100000 M))"},
      {"W<:@R:>?!(@?R)", "(then W (0..1 (trip (then @ R))) (not (then @? R)))"},
      {"W[tag>0]|R", "(or W[(tag > 0)] R)"},
      {"<:a:W:>", "(trip a:W)"},
      {"a: W[x][y]+ _", "(then (1.. a:W[x][y]) _)"},
      {R"(U_"a*\"\\é"[x] W_7)", R"((then U_'a*"\é'[x] W_7))"},
      {"W{x=1;assert x;} R{2}{y=x;}", "(then W (block (set x 1) (assert x)) (2..2 R) (block (set y x)))"},
      {"W R wrt [W, R[x]] per peer, tag;", "(then W R) wrt W R[x] per peer tag"},
      {"W*/* a * / b */R // é */\n U", "(then (0.. W) R U)"},
  });
}

TEST_CASE("values have the precedence of C") {
  check_values({
      {"a || b && c | d ^ e & f == g < h << i + j * k",
       "(a || (b && (c | (d ^ (e & (f == (g < (h << (i + (j * k))))))))))"},
      {"a % b - c >> d >= e != f & g ^ h | i && j || k",
       "((((((((((a % b) - c) >> d) >= e) != f) & g) ^ h) | i) && j) || k)"},
      {"a - b + c / d * e - f", "(a - b + (c / d * e) - f)"},
      {"a - (b - c)", "(a - (b - c))"},
      {"a>>1>0<=b", "((a >> 1) > 0 <= b)"},
      {"-a*!b--1", "(((negate a) * (not b)) - (negate 1))"},
      {R"(min(a, tag(U_"x*")) != "y")", "((min a (tag U_'x*')) != 'y')"},
  });
}

TEST_CASE("numbers") {
  check_values({
      {"010", "10"},
      {"9223372036854775807", "9223372036854775807"},
      {"0xfF", "255"},
      {"0xffffffffffffffff", "-1"},
      {"1ns + 2us + 3ms + 4s", "(1 + 2000 + 3000000 + 4000000000)"},
      {"1KiB + 0x10MiB + 1GiB", "(1024 + 16777216 + 1073741824)"},
      {"1.5ms + 0.25KiB + 2.000000000000000000000000", "(1500000 + 256 + 2)"},
      {"9223372036.854775807s", "9223372036854775807"},
  });
  check_mistakes({
      {"W[9223372036854775808]", "1:3", "too large"},
      {"W[9223372036.854775808s]", "1:3", "too large"},
      {"W[0x10000000000000000]", "1:3", "too large"},
      {"W[8589934592GiB]", "1:3", "too large"},
      {"W[1.5]", "1:3", "not a whole number"},
      {"W[0.1KiB]", "1:3", "not a whole number"},
      {"W[5KB]", "1:3", "KiB"},
      {"W[0x]", "1:3", "not a number"},
      {"W[1e6]", "1:3", "not a number"},
      {"W[time > 5 ms]", "1:12", "no space"},
  });
}

TEST_CASE("statements") {
  check_trees({
      {"", ""},
      {"ch a = W; event b = R[x]; optional U_a, b; a b", "ch a W; event b R[x]; optional U_a b; (then a b)"},
      {"ch a = W // the last", "ch a W"},
      {R"(expect "why" every W[x] starts W R wrt [_];)", "'why' starts W[x] (then W R) wrt _"},
      {"expect every R in a; expect no W; expect some W|R", "in R a; no W; some (or W R)"},
      {"expect count(W wrt [W] per tag) >= NPROCS - 1", "count W wrt W per tag >= (NPROCS - 1)"},
      {"expect count(W)<count(W @ R+)", "count W (then W @ (1.. R)) <"},
      {"expect paired(W, R)", "paired W R"},
      {"expect ordered(W, R) per a, b", "ordered W R per a b"},
      {"expect paired(W, R) per a, b between U", "paired W R U per a b"},
  });
}

TEST_CASE("keywords are free where the trace or the user gives the names") {
  check_trees({
      {"W[count > in] wrt [W[per]] per event, per, count", "W[(count > in)] wrt W[per] per event per count"},
      {"W {count = 0; assert = ch; assert assert;}", "(then W (block (set count 0) (set assert ch) (assert assert)))"},
      {"expect no no: W wrt: R {assert tag(no);}", "no (then no:W wrt:R (block (assert (tag no))))"},
      {"expect paired(W, R) per between between U", "paired W R U per between"},
      {"ch on = W; event show = R; ch max = on show; where", "ch on W; event show R; ch max (then on show); where"},
  });
  for (const std::string& keyword :
       std::vector<std::string>{"ch", "event", "wrt", "per", "assert", "optional", "expect", "every", "starts", "in",
                                "no", "some", "count", "paired", "between", "ordered"}) {
    check_mistakes(
        {{"ch " + keyword + " = W;", "1:4", "is a keyword"}, {"event " + keyword + " = W;", "1:7", "keyword"}});
  }
  for (const std::string& atom : std::vector<std::string>{"W", "R", "M", "U", "_"}) {
    check_mistakes({{"ch " + atom + " = W;", "1:4", "another name"},
                    {"event " + atom + " = W;", "1:7", "another name"},
                    {atom + ": W", "1:1", "another name"}});
  }
}

TEST_CASE("spans cover what was written") {
  const Source source("p", "/* é */ expect no (a: W[(x + 1) * 2]+ R) U wrt [_] ;");
  const auto expectation = std::get<syntax::Expectation>(parse(source, SourceForm::File).items.at(0));
  const syntax::Chain& chain = expectation.chains.at(0);
  const syntax::Expression& repetition = chain.expression.children.at(0).children.at(0);
  const syntax::Expression& labelled = repetition.children.at(0);
  CHECK(source.text(expectation.span) == "expect no (a: W[(x + 1) * 2]+ R) U wrt [_] ;");
  CHECK(source.text(chain.expression.span) == "(a: W[(x + 1) * 2]+ R) U");
  CHECK(source.text(chain.filter->span) == "wrt [_]");
  CHECK(source.text(repetition.span) == "a: W[(x + 1) * 2]+");
  CHECK(source.text(labelled.span) == "a: W[(x + 1) * 2]");
  CHECK(source.text(labelled.atom.span) == "W[(x + 1) * 2]");
  CHECK(source.text(labelled.atom.conditions.at(0).span) == "(x + 1) * 2");
}

TEST_CASE("mistakes in statements") {
  check_mistakes(
      {
          {"ch a = W R\nch b = W;", "1:11", "expected `;` at the end"},
          {"expect no W // why\n\n", "1:12", "expected `;` at the end"},
          {"W @ R", "1:1", "in a file a chain has a name"},
          {"a = W;", "1:1", "`ch message ="},
          {"every W starts a;", "1:1", "begins with `expect`"},
          {"ch = W;", "1:4", "expected a name, but found `=`"},
          {"ch a W;", "1:6", "expected `=`, but found `W`"},
          {"ch a = ;", "1:8", "expected a chain"},
          {"ch a =", "1:7", "but the text ends"},
          {"ch a = W;;", "1:10",
           "expected a statement (such as `ch`, `event` or `expect`) or the end of the text, but"},
          {"event e = W R;", "1:13", "names one atom"},
          {"expect W;", "1:8", "expected `count`, `every`, `no`, `ordered`, `paired` or `some`"},
          {"expect every W R;", "1:16", "expected `in` or `starts`"},
          {"expect count(W) = 1;", "1:17", "write `==`"},
          {"expect count(W) == 2 * count(R);", "1:24", "stands alone"},
          {"expect count(W) == count(R) + 1;", "1:29", "stands alone"},
          {"expect paired(W R);", "1:17", "expected `,`"},
      },
      SourceForm::File);
  check_mistakes({{"W; ch a = R;", "1:4", "must come last"}, {"a = W", "1:3", "begins with `ch`"}});
}

TEST_CASE("mistakes in chains") {
  check_mistakes({
      {"ch a = (W\n (R);", "2:5", "expected `)` to close the `(` at line 1, column 8"},
      {"W <: @ R", "1:9", "expected `:>` to close the `<:` at line 1, column 3, but the text ends"},
      {"W <: @ R >", "1:10", "expected `:>`"},
      {"W[tag > 1)", "1:10", "expected `]` to close"},
      {"W {x = 1;", "1:10", "expected `}` to close"},
      {"W R)", "1:4", "expected more of the chain, `wrt` or `;`, but found `)`"},
      {"W |", "1:4", "expected a chain"},
      {"W R wrt W, R", "1:9", "list in brackets"},
      {"W R wrt []", "1:10", "expected an atom"},
      {"W R wrt [W R]", "1:12", "expected `,` or `]`"},
      {"W R wrt [W] per", "1:16", "expected an attribute"},
      {"W R per peer", "1:5", "follows a filter"},
      {"(W R wrt [W, R]) U", "1:6", "define that part"},
      {"W !R", "1:4", "`!(R)`"},
      {"W || R", "1:3", "one `|`"},
      {"W, R", "1:2", "spaces alone"},
      {"W -> R", "1:3", "with `@`"},
      {"W*?", "1:3", "can be repeated"},
      {"W !(R)+", "1:7", "can be repeated"},
      {"W+{2}", "1:4", "can be repeated"},
      {"W+[tag == 1]", "1:3", "directly after an atom"},
      {"a: (W R)", "1:4", "names one atom"},
      {"W in R", "1:3", "`U_in`"},
      {"W assert x", "1:3", "in a block"},
      {"U \"gemm\"", "1:3", "directly follows"},
      {"U_a.b", "1:4", "goes in quotes"},
      {"W{0}", "1:2", "no rounds"},
      {"W{0,0}", "1:2", "no rounds"},
      {"W{3,2}", "1:2", "smaller repeat count"},
      {"W{,2}", "1:3", "least count"},
      {"W{n}", "1:4", "in digits"},
      {"W{2s}", "1:3", "plain digits"},
      {"W{1,100001}", "1:5", "at most 100000"},
      {"W{99999999999999999999999}", "1:3", "at most 100000"},
  });
}

TEST_CASE("mistakes in values") {
  check_mistakes({
      {"W[tag = 1]", "1:7", "write `==`"},
      {"W {assert x = 1;}", "1:13", "write `==`"},
      {"W {x = 1}", "1:9", "each statement of a block"},
      {"W {}", "1:4", "expected a statement"},
      {"W {x == 1;}", "1:6", "begins with `assert`"},
      {"W {n++;}", "1:5", "n = n + 1"},
      {"W {n += 1;}", "1:6", "n = n + 1"},
      {"W[]", "1:3", "expected a value"},
      {"W[a and b]", "1:5", "`&&`"},
      {"W[a < < 1]", "1:5", "no space"},
      {"W {x = tag(W[a]);}", "1:13", "no condition"},
      {"W[name == 'a']", "1:11", "straight double quotes"},
      {"W[name == “a”]", "1:11", "(U+201C); text goes in straight double quotes"},
      {"W[name == \"a]\n\"", "1:11", "not closed"},
      {R"(U_"a\n")", "1:5", "only escapes"},
  });
}

TEST_CASE("pt-chains group as the language says") {
  check_trees({
      {"set s = PROCS - {0, 2..NPROCS-1} + (a - b)", "set s +PROCS -[0][2..(NPROCS - 1)] +( +a -b)"},
      {"pch S(i) = W[tag>0]|R onsome {i % 4} wrt [W]", "pch S i = (or W[(tag > 0)] R) wrt W some +[(i % 4)]"},
      {"ptch Q = <<A B> C>+ | {A B}{2}",
       "Q = pt (or (repeat (order (then (order (then A B)) C))) (repeat (group (then A B))))"},
      {"ptch Q = A |[B C]||[D]| | E wrt [W]", "Q = pt (or (then A (parallel (then B C)) (parallel D)) E) wrt W"},
      {"ptch S(n) = A; ptch Q(n) = for i in 0 .. n (S(i > 1) A (B))",
       "S n = pt A; Q n = pt (for i 0 n (then (S (i > 1)) A (group B)))"},
      {"for i in (1) .. min(2, 3) (A)", "match  pt (for i 1 (min 2 3) A)"},
      {"ptch Q = A; match m = (Q)+ with [a, b]; match n = W+; expect m; expect no Q Q; expect no W wrt [W] per tag "
       "with [m]",
       "Q = pt A; match m pt (repeat (group Q)) with a b; match n (1.. W); whole pt m; no pt (then Q Q); no W wrt W "
       "per tag with m"},
  });
}

TEST_CASE("the words of queries are keywords only there") {
  check_trees({
      {"with m foreach compute compute show = count(before); with m show show wrt on",
       "m.compute.show = (count before); show m show on"},
      {"with m show; with m foreach A where 1; why m on 3; owners(m.A wrt [W]); break after m.A[-1].B",
       "tree m; where m A 1; why m 3; owners m.A W; after m.A[(negate 1)].B"},
      {"ch after = compute show why; after", "ch after (then compute show why); after"},
  });
}

TEST_CASE("mistakes in pt-chains are named") {
  check_mistakes({{"ptch Q = < A B;", "1:15", "`>` to close the `<`"},
                  {"ptch Q = A @ B;", "1:12", "belongs in a chain"},
                  {"ptch Q = A(1);", "1:12", "defined with parameters"},
                  {"pch A = W onall 3;", "1:17", "a set (such as"},
                  {"pch A = W;", "1:10", "`onall`"},
                  {"ch A = W onall PROCS;", "1:10", "`pch All"},
                  {"ch match = W;", "1:4", "is a keyword"},
                  {"ptch Q = " + times("<", 300), "1:210", "nest more than"}});
}

TEST_CASE("files as editors save them") {
  check_trees({{"\xEF\xBB\xBF// a\r\nch a = W;\r\n// b\rch b = R;\r\n", "ch a W; ch b R"}});
  check_mistakes({
      {"\xEF\xBB\xBFW )", "1:3", "found `)`"},
      {"W\r\nR\rU\n/* é日 */ )", "4:10", "found `)`"},
      {"\xFF\xFEW\0"s, "1:1", "UTF-16"},
      {"c\0h\0"s, "1:1", "UTF-16"},
      {"\0c\0h"s, "1:1", "UTF-16"},
      {"W // caf\xE9\n", "1:9", "not valid UTF-8"},
      {"W // \xC0\x80", "1:6", "not valid UTF-8"},
      {"W // \xED\xA0\x80", "1:6", "not valid UTF-8"},
      {"W // \xE2\x80", "1:6", "not valid UTF-8"},
      {"W R \0"s, "1:5", "zero byte"},
      {"W\u00A0R", "1:2", "plain space"},
      {"# note\nW", "1:1", "begins with `//`"},
      {"W /* note", "1:3", "never closed"},
      {"W \x1B[2J", "1:3", "`\\x1b`"},
  });
}

TEST_CASE("the caret stands under its span") {
  CHECK(Source("a.chain", "one\r\ntwo three\r\nfour").render({Severity::Warning, {9, 19}, "odd"}) ==
        "a.chain:2:5: warning: odd\n"
        "    2 | two three\n"
        "      |     ^~~~~\n");
  CHECK(Source("\x1B", "\té日\x07\u202E x").render({Severity::Note, {11, 12}, "\r\xFF"}) ==
        "\\x1b:1:7: note: \\x0d\\xff\n"
        "    1 |     é日\\x07\\u202e x\n"
        "      |                   ^\n");
  CHECK(Source("p", "").excerpt({}) == "    1 | \n      | ^\n");
  CHECK(Source("p", times("é", 500) + "x" + times("é", 500)).excerpt({1000, 1001}) ==
        "    1 | ..." + times("é", 40) + "x" + times("é", 40) + "...\n      | " + times(" ", 43) + "^\n");
}

TEST_CASE("nesting is limited") {
  const auto nest = [](const std::string& open, const std::string& middle, const std::string& close, size_t depth) {
    return times(open, depth) + middle + times(close, depth);
  };
  CHECK(outcome(nest("(", "W", ")", max_nesting)) == "W");
  CHECK_NOTHROW(script_of(nest("<:", "W", ":>", max_nesting)));
  CHECK_NOTHROW(script_of("W[" + nest("a||b&&c|d^e&f==g<h<<i-j*(", "1", ")", max_nesting - 1) + "]"));
  CHECK_NOTHROW(script_of(times("!(W[-a - -(1)]) ", 1000)));
  check_mistakes({
      {nest("(", "W", ")", max_nesting + 1), "1:201", "more than 200 deep"},
      {times("<:", 50'000), "1:401", "more than 200 deep"},
      {"W[" + times("-", 50'000) + "1]", "1:202", "more than 200 deep"},
      {"W[" + nest("!!!abs(", "1", ")", 60) + "]", "1:352", "more than 200 deep"},
      {times("ch a = (W;", 300), "1:10", "to close"},
  });
}

TEST_CASE("long patterns stay flat") {
  const auto expression = [](const std::string& text) {
    return std::get<syntax::ChainDefinition>(std::move(script_of(text).items.at(0))).chain.expression;
  };
  CHECK(expression(times("W ", 50'000)).children.size() == 50'000);
  CHECK(expression(times("W|", 50'000) + "W").children.size() == 50'001);
  CHECK(expression("W[" + times("a||", 50'000) + "a]").atom.conditions.at(0).operands.size() == 50'001);
  CHECK(outcome("W" + std::string(max_pattern_bytes - 1, ' ')) == "W");
  check_mistakes({{"W" + std::string(max_pattern_bytes, ' '), "1:1", "at most 1048576 bytes"},
                  {times("/* ", 100'000), "1:1", "never closed"}});
}

TEST_CASE("a damaged pattern parses or is refused in plain words") {
  const std::vector<std::string> words = [] {
    std::istringstream text(
        R"(event e = U_"a" [ x < < 1 ] ; ch a = l : W + <: @? R :> { 1 , 2 } | ! ( e ) { n = - abs ( 2 ) ; assert "a" ; } )"
        R"(wrt [ W , R ] per p , q ; optional e ; expect "r" count ( a ) == 1 ; expect every W in a ; )"
        R"(expect paired ( W , R ) per p between U ; expect count ( a ) > count ( W ) ; ( W ) *+ @ R)");
    return std::vector<std::string>(std::istream_iterator<std::string>(text), {});
  }();
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::vector<std::string> damaged = words;
    damaged[random() % words.size()] = random() % 4 == 0 ? "" : words[random() % words.size()];
    if (random() % 4 == 0) damaged.resize(random() % words.size());
    std::string text;
    for (const std::string& word : damaged) text += word + " ";
    const std::string result = outcome(text, round % 2 == 0 ? SourceForm::File : SourceForm::CommandLine);
    refused += result.find(": error: ") != std::string::npos ? 1 : 0;
    for (const char* jargon : {"NAME", "NUMBER", "TEXT", "QUOTED", "EOF", "STRAY", "expected ,"}) {
      if (result.find(jargon) != std::string::npos) FAIL(text << "\n" << result);
    }
  }
  CHECK(refused > 2000);
}

}  // namespace
}  // namespace clew::test
