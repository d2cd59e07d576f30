// diagnose, on what another timing or another MPI could have done.

#include <catch2/catch.hpp>
#include <deque>
#include <random>

#include "tests/cli/faults.hpp"

namespace clew::test {
namespace {

TEST_CASE("only a send that may wait for its receive can need buffering") {
  const auto head_to_head = [](const std::string& out, const std::string& in) {
    return faults_of({"W#1," + out + " R#2," + in, "W#2," + out + " R#1," + in});
  };
  CHECK(head_to_head("op=send", "op=recv") == Texts{"buffering? 0.0 1.0"});
  CHECK(head_to_head("op=send", "op=irecv,posted_events=0") == Texts{"buffering? 0.0 1.0"});
  CHECK(head_to_head("op=send", "op=irecv,posted_events=1").empty());
  CHECK(head_to_head("op=bsend", "op=recv").empty());
  CHECK(head_to_head("op=isend", "op=recv").empty());
  CHECK(head_to_head("op=sendrecv", "op=sendrecv").empty());
  CHECK(head_to_head("op=isend,req=1 U,op=complete,req=1", "op=recv") == Texts{"buffering? 0.0 1.0"});
  CHECK(faults_of({"M#1,op=bcast W#2,op=isend", "R#2,op=recv R#1,op=bcast"}) == Texts{"buffering? 0.0 1.0"});
}

TEST_CASE("a synchronous send orders one round of a sparse exchange before the next") {
  const auto exchange = [](const std::string& op) {
    const std::string enter = " M#b,op=ibarrier ";
    const std::string leave = " R#b,op=ibarrier ";
    return faults_of({enter + "R#1,op=recv,any_source=1" + leave + "R#2,op=recv,any_source=1",
                      "W#1,completed_events=0,op=" + op + enter + leave, enter + leave + "W#2,op=" + op});
  };
  CHECK(exchange("issend").empty());
  CHECK(exchange("isend") == Texts{"wildcard-race? 0.1 1.0 2.2"});
}

TEST_CASE("a wildcard cannot take a message that an earlier request has") {
  const auto master = [](int posted_events) {
    return faults_of(
        {"U R#1,op=recv,any_source=1 R#2,op=irecv,posted_events=" + std::to_string(posted_events), "W#1", "W#2"});
  };
  CHECK(master(2).empty());
  CHECK(master(0) == Texts{"wildcard-race? 0.1 1.0 2.0"});
}

TEST_CASE("a wildcard is told from a race however long the way to the next send") {
  // The synchronous send of process 3 ends only after process 0 has posted its receive.
  const auto farm = [](const std::string& master, const std::string& third) {
    std::string work;
    for (int i = 0; i < 200; ++i) work += " U";
    return faults_of({"R#1,any_source=1 " + master + " R#2,any_source=1", "W#1", "R#go" + work + " W#2", third});
  };
  CHECK(farm("W#3", "R#3 W#go").empty());
  CHECK(farm("R#3,op=recv,comm=1", "W#3,op=ssend W#go").empty());

  CHECK(farm("R#3,op=recv,comm=1", "W#3,op=isend W#go") == Texts{"wildcard-race? 0.0 1.0 2.201"});
}

TEST_CASE("synchronous sends that seem to wait for each other leave the order of the others in force") {
  const Texts faults = faults_of({"R#1,any_source=1 R#3,op=recv,comm=1 R#2,any_source=1", "W#1", "R#go W#2",
                                  "W#a,op=ssend R#b,op=recv W#3,op=ssend W#go", "W#b,op=ssend R#a,op=recv"});
  CHECK(faults == Texts{"buffering? 3.0 4.0"});
}

TEST_CASE("a race says so if too many synchronous sends seem to wait for each other") {
  const auto report = [](int cycles) {
    std::string rows = "pid,kind,op,peer,any_source\n1,W,send,0,\n2,W,send,0,\n0,R,recv,1,1\n0,R,recv,2,1\n";
    for (int i = 0; i < cycles; ++i) rows += "3,W,ssend,4,\n3,R,recv,4,\n4,W,ssend,3,\n4,R,recv,3,\n";
    // A long way back to the other send keeps a short search from deciding.
    for (int i = 0; i < 200; ++i) rows.insert(rows.find("2,W"), "2,U,,,\n");
    const Sandbox box;
    box.write("t.csv", rows);
    return box.run("clew diagnose t.csv").out;
  };
  const auto doubt = Catch::Contains("unless a synchronous send rules that out");
  CHECK_THAT(report(1024), Catch::Contains("a wildcard race") && !doubt);
  CHECK_THAT(report(1025), doubt);
}

/// Random messages, and what plain vector clocks and a plain rendezvous say of them.
struct RandomRun {
  static constexpr int ranks = 4;
  using Clock = std::array<int, ranks>;
  struct Message {
    int id, from, to, tag;
    Clock sent;
    bool synchronous = false;
  };

  RandomRun(unsigned seed, bool has_wildcards) {
    std::mt19937 dice(seed);
    std::deque<Message> flying;
    for (int id = 0; id < 8 || !flying.empty();) {
      if (id < 8 && (flying.empty() || dice() % 3 == 0)) {
        const int from = dice() % ranks;
        ++clocks[from][from];
        flying.push_back({id++, from, static_cast<int>((from + 1 + dice() % (ranks - 1)) % ranks),
                          static_cast<int>(dice() % 2), clocks[from]});
        Message& message = flying.back();
        message.synchronous = has_wildcards && flying.size() == 1 && dice() % 2 == 0;
        add(from, 'W', message, message.synchronous ? ",op=ssend" : ",op=send");
        if (!message.synchronous) continue;
        merge(clocks[from], clocks[message.to]);
        deliver(message, dice() % 2 == 0);
        flying.pop_back();
      } else {
        deliver(flying.front(), has_wildcards && dice() % 2 == 0);
        flying.pop_front();
      }
    }
  }

  void add(int rank, char kind, const Message& message, const std::string& fields) {
    processes[rank] += kind + ('_' + std::to_string(message.tag) + '#' + std::to_string(message.id) + fields + ' ');
    calls[rank].push_back(message.id);
  }

  static void merge(Clock& into, const Clock& other) {
    for (int rank = 0; rank < ranks; ++rank) into[rank] = std::max(into[rank], other[rank]);
  }

  void deliver(const Message& message, bool is_wildcard) {
    Clock& clock = clocks[message.to];
    for (const auto& [taken, time] : wildcards) {
      const bool after_its_send = taken.synchronous && message.sent[taken.from] > taken.sent[taken.from];
      races = races || (taken.to == message.to && taken.tag == message.tag && taken.from != message.from &&
                        message.sent[taken.to] < time && !after_its_send);
    }
    merge(clock, message.sent);
    ++clock[message.to];
    if (is_wildcard) wildcards.emplace_back(message, clock[message.to]);
    add(message.to, 'R', message, is_wildcard ? ",op=recv,any_source=1" : ",op=recv");
  }

  bool needs_buffering() {
    for (int turn = 0; turn < 8 * ranks * ranks; ++turn) {
      std::deque<int>& one = calls[turn % ranks];
      std::deque<int>& other = calls[turn / ranks % ranks];
      if (&one == &other || one.empty() || other.empty() || one.front() != other.front()) continue;
      one.pop_front();
      other.pop_front();
    }
    return !std::ranges::all_of(calls, &std::deque<int>::empty);
  }

  Texts processes = Texts(ranks);
  std::array<Clock, ranks> clocks{};
  std::array<std::deque<int>, ranks> calls;
  std::vector<std::pair<Message, int>> wildcards;
  bool races = false;
};

TEST_CASE("races and buffering are found exactly where a plain search finds them") {
  const bool has_wildcards = GENERATE(false, true);
  constexpr int runs = 300;
  int faulty = 0;
  for (int seed = 0; seed < runs; ++seed) {
    RandomRun run(seed, has_wildcards);
    CAPTURE(run.processes);
    const bool expected = has_wildcards ? run.races : run.needs_buffering();
    const auto is_sought = [&](const std::string& fault) {
      return fault.starts_with(has_wildcards ? "wildcard-race" : "buffering");
    };
    const Trace trace = trace_of(run.processes);
    const Texts faults = seed % 10 == 0 ? faults_in(trace) : faults_in(trace, diagnose::diagnose(trace));
    REQUIRE(std::ranges::any_of(faults, is_sought) == expected);
    faulty += expected ? 1 : 0;
  }
  CHECK((faulty > runs / 10 && faulty < runs - runs / 10));
}

}  // namespace
}  // namespace clew::test
