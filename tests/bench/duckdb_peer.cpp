#include "tests/bench/duckdb_peer.hpp"

#include <fmt/os.h>

#include <sstream>

namespace clew::bench {
namespace {

constexpr unsigned query_rounds = 3;
constexpr const char* create_table =
    "CREATE TABLE events AS FROM read_csv('events.csv', header = false, columns = "
    "{id: 'INTEGER', pid: 'INTEGER', type: 'UTINYINT', partner: 'INTEGER', peer: 'INTEGER'})";

struct Query {
  size_t chain;
  std::string sql;
};

/// Looks from each visible event at the next. Without `ordered` it relies on the table's order, which lets DuckDB
/// stream.
std::string next_visible(std::string_view visible, std::string_view columns, std::string_view test, bool ordered) {
  return fmt::format(
      "SELECT count(*) FROM (SELECT type, lead(type) OVER later AS next_type, {} AS same_process{} FROM events "
      "WHERE type IN ({}) WINDOW later AS ({})) WHERE same_process AND {}",
      ordered ? "true" : "lead(pid) OVER later = pid", columns, visible, ordered ? "PARTITION BY pid ORDER BY id" : "",
      test);
}

std::vector<Query> queries() {
  std::vector<Query> all{
      {0,
       "SELECT count(*) FROM events sent JOIN events got ON got.id = sent.partner "
       "WHERE sent.type < 4 AND got.type > 3"},
      {1,
       "SELECT count(*) FROM events one JOIN events two ON (two.id = one.partner + 1 AND two.pid = one.peer) "
       "JOIN events three ON (three.id = two.partner + 1 AND three.pid = two.peer) "
       "WHERE one.type < 4 AND two.type < 4 AND three.type < 4"}};
  for (const bool ordered : {true, false}) {
    all.push_back({2, next_visible("0, 5, 6", "", "type = 0 AND next_type = 5", ordered)});
    all.push_back({3, next_visible("1, 4", ", lead(peer) OVER later = peer AS same_peer",
                                   "type = 1 AND next_type = 4 AND same_peer", ordered)});
  }
  return all;
}

void write_table(const std::filesystem::path& path, const BareColumns& halo) {
  auto file = fmt::output_file(path.string());
  for (Index event = 0; event < halo.events; ++event) {
    file.print("{},{},{},{},{}\n", event, event / halo.events_each, halo.type[event], halo.partner[event],
               halo.peer[event]);
  }
}

/// Reads a count and the line "Run Time (s): real 1.234 ..." for each round.
Timing read_timing(std::istream& output) {
  Timing timing;
  std::array<double, query_rounds> seconds{};
  for (double& time : seconds) {
    std::string word;
    output >> timing.matches >> word >> word >> word >> word >> time;
    if (!std::getline(output, word)) throw MachineError("DuckDB did not print a count and a time for each query");
  }
  timing.first_ms = 1000 * seconds.front();
  std::sort(seconds.begin(), seconds.end());
  timing.median_ms = 1000 * seconds[query_rounds / 2];
  return timing;
}

}  // namespace

std::array<Timing, chain_count> time_duckdb(const std::string& program, const BareColumns& halo) {
  const test::Sandbox folder;
  write_table(folder.path("events.csv"), halo);
  std::string script = create_table + std::string(";\n.timer on\n");
  for (const Query& query : queries()) {
    for (unsigned round = 0; round < query_rounds; ++round) script += query.sql + ";\n";
  }
  folder.write("queries.sql", script);
  const test::Outcome outcome = folder.run(program + " -bail -list -noheader < queries.sql");
  if (outcome.status != 0) throw MachineError("DuckDB failed: " + outcome.err);

  std::istringstream output(outcome.out);
  std::array<Timing, chain_count> best{};
  std::array<bool, chain_count> timed{};
  for (const Query& query : queries()) {
    const Timing timing = read_timing(output);
    if (!std::exchange(timed[query.chain], true) || timing.median_ms < best[query.chain].median_ms) {
      best[query.chain] = timing;
    }
  }
  return best;
}

Counter process_counter(const test::Sandbox& folder, const std::string& command) {
  return [&folder, command] {
    const test::Outcome outcome = folder.run(command);
    if (outcome.status != 0) throw MachineError(command + " failed: " + outcome.err);
    return std::stoull(outcome.out);
  };
}

std::array<std::vector<Counter>, chain_count> duckdb_processes(const std::string& program, const BareColumns& halo,
                                                               const test::Sandbox& folder) {
  write_table(folder.path("events.csv"), halo);
  const test::Outcome outcome = folder.run(fmt::format(R"({} halo.duckdb -c "{}")", program, create_table));
  if (outcome.status != 0) throw MachineError("DuckDB failed: " + outcome.err);
  std::filesystem::remove(folder.path("events.csv"));
  std::array<std::vector<Counter>, chain_count> counters;
  for (const auto& [chain, sql] : queries()) {
    counters[chain].push_back(
        process_counter(folder, fmt::format(R"({} -readonly -list -noheader halo.duckdb -c "{}")", program, sql)));
  }
  return counters;
}

}  // namespace clew::bench
