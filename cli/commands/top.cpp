#include <fmt/format.h>

#include <boost/algorithm/string.hpp>

#include "cli/query.hpp"
#include "cli/report/event_text.hpp"
#include "cli/report/table.hpp"
#include "matcher/survey/ranking.hpp"
#include "store/formats/json_text.hpp"
#include "store/formats/trace_io.hpp"

namespace clew::cli {
namespace {

using survey::Ranking;
using survey::RankingQuestion;

constexpr uint64_t default_top_rows = 20;

struct TopArguments {
  QueryArguments query;
  std::string chain;
  std::string by = "site";
  std::optional<std::string> sum;
  std::optional<uint64_t> limit;
  bool json = false;
};

RankingQuestion question_of(const TopArguments& arguments) {
  RankingQuestion question{{}, arguments.sum, arguments.limit.value_or(arguments.json ? UINT64_MAX : default_top_rows)};
  boost::split(question.keys, arguments.by, boost::is_any_of(","));
  for (std::string& key : question.keys) {
    boost::trim(key);
    if (key.empty() || std::ranges::count(question.keys, key) > 1) {
      throw InputError(fmt::format("--by takes different attributes, as in site,peer, not '{}'", arguments.by));
    }
  }
  return question;
}

void print_ranking_json(const RankingQuestion& question, const Ranking& ranking) {
  for (const Ranking::Row& row : ranking.rows) {
    std::vector<std::string> keys;
    for (size_t i = 0; i < row.keys.size(); ++i) {
      const auto* const text = std::get_if<std::string>(&row.keys[i]);
      keys.push_back(json_text(question.keys[i]) + ':' +
                     (text != nullptr ? json_text(*text) : std::to_string(std::get<int64_t>(row.keys[i]))));
    }
    fmt::print("{{\"by\":{{{}}},\"count\":{}{}}}\n", fmt::join(keys, ","), row.count,
               question.summed ? fmt::format(",\"sum\":{}", row.sum) : "");
  }
}

std::string total_text(survey::Total total) {
  return fmt::format("{}{}", total < 0 ? "-" : "",
                     fmt::group_digits(static_cast<__uint128_t>(total < 0 ? -total : total)));
}

void print_ranking(const Trace& trace, const RankingQuestion& question, const Ranking& ranking, const char* things) {
  const survey::Total whole = question.summed ? ranking.sum : survey::Total{ranking.count};
  const bool has_shares = whole > 0 && !ranking.has_negative_sum;
  std::vector<Cells> rows;
  for (const Ranking::Row& row : ranking.rows) {
    Cells& cells = rows.emplace_back();
    for (size_t i = 0; i < row.keys.size(); ++i) {
      const auto* const number = std::get_if<int64_t>(&row.keys[i]);
      const std::string text = number == nullptr   ? printable(std::get<std::string>(row.keys[i]))
                               : *number == absent ? ""
                                                   : attribute_text(trace, question.keys[i], *number);
      cells.push_back(text.empty() ? "(none)" : text);
    }
    const auto part = static_cast<double>(question.summed ? row.sum : survey::Total{row.count});
    cells.insert(cells.end(), {grouped(row.count), question.summed ? total_text(row.sum) : "",
                               has_shares ? fmt::format("{:.1f}%", 100 * part / static_cast<double>(whole)) : ""});
  }
  Cells heading;
  for (const std::string& key : question.keys) heading.push_back(printable(key));
  heading.insert(heading.end(), {things, printable(question.summed.value_or("")), "share"});
  const Palette palette(stdout);
  if (!rows.empty()) fmt::print("{}", table_text(heading, rows, question.keys.size(), palette));
  if (ranking.group_count == 0) fmt::print("no {}\n", things);
  if (const uint64_t more = ranking.group_count - rows.size(); more != 0) {
    fmt::print("{}\n", palette.dim(fmt::format("and {} more; --limit N shows N", grouped(more))));
  }
}

void print_top(const TopArguments& arguments, const RankingQuestion& question, const Trace& trace,
               const Ranking& ranking, const char* things) {
  if (question.summed && ranking.count != 0 && !ranking.has_terms)
    warn(fmt::format("none of these {} has '{}', so every sum is 0", things, printable(*question.summed)));
  arguments.json ? print_ranking_json(question, ranking) : print_ranking(trace, question, ranking, things);
}

/// Of the matches that have these `starts`, or without any of all events.
int rank_and_print(const TopArguments& arguments, const RankingQuestion& question, const Trace& trace,
                   const Bitmap& starts) {
  print_top(arguments, question, trace, survey::rank_events(trace, question, starts),
            starts.empty() ? "events" : "matches");
  return Done;
}

int top_in_session(const TopArguments& arguments, const SessionTrace& session) {
  const RankingQuestion question = question_of(arguments);
  const std::optional<std::string>& chain = arguments.query.text;
  return rank_and_print(arguments, question, session.trace, chain ? session.starts_of(*chain) : Bitmap());
}

int top(const TopArguments& arguments) {
  const RankingQuestion question = question_of(arguments);
  if (!arguments.query.file && !arguments.query.text) {
    if (!arguments.chain.empty()) throw InputError("--chain needs a .chain file, or -e TEXT");
    engine_options(arguments.query);
    return rank_and_print(arguments, question, load_trace(arguments.query.trace, arguments.query.reading), {});
  }
  Query query(arguments.query, arguments.chain);
  query.load();
  const std::shared_ptr<const Program> chain = query.chain(arguments.chain);
  if (!chain) throw InputError("top ranks the matches of a chain; 'clew query' reads those of a pt-chain");
  const Trace& trace = query.trace();
  const Ranking ranking = survey::classes_answer(trace, question)
                              ? survey::rank_classes(trace, question, query.engine().starts_by_class(*chain))
                              : survey::rank_events(trace, question, query.engine().start_bits(*chain));
  print_top(arguments, question, trace, ranking, "matches");
  query.print_stats();
  return Done;
}

}  // namespace

Command top_command() {
  const auto arguments = std::make_shared<TopArguments>();
  return {"top",
          "Group events, or matches by their starts, and show the largest groups",
          "clew top run.clew -e 'W | M' --by site,peer --sum bytes",
          arguments->query.options_around(
              {{"--chain", "The chain to match (default: the last one defined)", &arguments->chain, false, "NAME"},
               {"--by", "Attributes, or kind, with commas between (default: site)", &arguments->by, false, "A,B"},
               {"--sum", "Rank by the sum of this attribute, not by the count", &arguments->sum, false, "A"},
               {"--limit", "Show N groups (default: 20, and all with --json)", &arguments->limit, false, "N"},
               {"--json", "Print one line of JSON a group", &arguments->json}},
              Following::Never),
          [arguments] { return top(*arguments); },
          [arguments](const SessionTrace& session) { return top_in_session(*arguments, session); }};
}

}  // namespace clew::cli
