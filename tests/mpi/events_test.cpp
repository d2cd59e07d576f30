// What each send, receive and user event becomes in the trace. The programs are in scenarios/.

#include <catch2/catch.hpp>

#include "store/formats/trace_io.hpp"
#include "store/trace/notes.hpp"
#include "tests/mpi/recorded.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

TEST_CASE("every send mode is a W, in the order of posting") {
  const Trace trace = record("send_modes");
  check_whole(trace, 16);
  CHECK(calls_of(trace, {0}) ==
        "M_barrier R_barrier W_send W_bsend W_ssend W_rsend W_isend W_ibsend W_issend W_irsend "
        "W_send_init W_bsend_init W_ssend_init W_rsend_init "
        "W_sendrecv R_sendrecv W_sendrecv_replace R_sendrecv_replace");
}

TEST_CASE("every wait and test call ends each receive once, and a null request none") {
  check_whole(record("completions"), 18 * (1 + 20));
}

TEST_CASE("requests that share one handle leave nothing open") {
  const Trace trace = record("shared_handle");
  check_whole(trace, 2);
  CHECK(calls_of(trace, {0}) == "W_isend W_isend M_ibarrier R_ibarrier");
}

TEST_CASE("a persistent request makes an event for each start, and none for an idle wait") {
  const Trace trace = record("persistent");
  check_whole(trace, 4);
  CHECK(calls_of(trace, {0}) == "W_send W_send_init W_send W_send_init");
  CHECK(calls_of(trace, {1}) == "R_recv R_recv_init R_recv R_recv_init");
}

TEST_CASE("a wildcard keeps what it asked for and what it got, and its turn survives .jsonl") {
  const Sandbox box;
  check_whole(record(box, "wildcards"), 3);
  REQUIRE(box.run("clew convert run.clew -o run.jsonl && clew convert run.jsonl -o back.clew").status == 0);
  const Trace trace = load_trace(box.path("back.clew"));
  check_whole(trace, 3);
  CHECK(values_of(trace, {1}, "peer") == Values{0, 0, 0});
  CHECK(values_of(trace, {1}, "tag") == Values{7, 8, 8});
  CHECK(values_of(trace, {1}, "bytes") == Values{4, 4, 4});
  CHECK(values_of(trace, {1}, "any_source") == Values{1, absent, 1});
  CHECK(values_of(trace, {1}, "any_tag") == Values{1, absent, absent});
  CHECK(values_of(trace, {1}, "capacity") == Values{32, absent, absent});
  CHECK(values_of(trace, {1}, "posted_events") == Values{absent, 0, 2});
  const Values times = values_of(trace, {1}, "time");
  const Values before = values_of(trace, {1}, "posted_ns");
  CHECK(before[0] == absent);
  CHECK(times[2] - before[2] < times[1] - before[1]);
}

TEST_CASE("a matched probe takes its message when it probes") {
  const Trace trace = record("matched_probes");
  check_whole(trace, 4);
  CHECK(calls_of(trace, {1}) == "R_recv R_mrecv R_recv R_imrecv");
  CHECK(values_of(trace, {1}, "posted_events") == Values{absent, 2, absent, 2});
  CHECK(values_of(trace, {1}, "any_source") == Values{absent, absent, absent, 1});
}

TEST_CASE("a truncated receive uses up a message, but a cancelled, refused or null one does not") {
  const Trace trace = record("failures");
  check_whole(trace, 5);
  CHECK(calls_of(trace, {1}) == "W_send R_recv R_irecv R_irecv R_recv");
  CHECK(values_of(trace, {1}, "truncated") == Values{absent, 1, 1, 1, absent});
}

TEST_CASE("a receive that is never waited for does not shift the later pairs") {
  const Trace trace = record("abandoned");
  CHECK(pairing_of(trace) == Pairing{.proven = 3, .unreceived = 3});
  CHECK(omissions_of(trace) == Lines{"3 receives that were posted and never completed"});
  CHECK(open_calls_of(trace).size() == 3);
  CHECK_THAT(open_calls_of(trace).back(), Contains("freed=1"));
}

TEST_CASE("where the record cannot tell what such a receive took, the trace says so") {
  const Trace trace = record("abandoned_wildcard");
  CHECK(values_of(trace, {0}, "uncertain").front() == 1);
  CHECK(omissions_of(trace) == Lines{"1 receives that were posted and never completed",
                                     "1 unfinished wildcard receives after which messages may be paired wrongly"});
}

TEST_CASE("racing wildcards that end in a scrambled order pair as delivered") {
  check_whole(record("storm", 4), 50 * 24 * 4 * 4);
}

TEST_CASE("each thread is a process of its rank, and may end another's request") {
  const Trace trace = record("threads");
  check_whole(trace, 2 * 3 * 500);
  Values ranks;
  for (const Process& process : trace.data().processes) ranks.push_back(process.rank);
  CHECK(ranks == Values{0, 1, 0, 0, 0, 1, 1, 1});
  CHECK(trace.notes().remarks.empty());
}

TEST_CASE("clew.h adds events and names tags, and does nothing outside a recording") {
  const Sandbox box;
  CHECK(omissions_of(record(box, "user_events")) ==
        Lines{"1 the name 'other' for tag 5, which has another", "1 user attribute 'pid': the name is reserved",
              "2 user events with over 64 attributes, or a name that is empty or over 255 bytes"});
  const auto count = [&](const std::string& chain) {
    return box.run("clew match run.clew --count -e '" + chain + "'");
  };
  CHECK(count("W_ball @ R_ball").out == "2\n");
  CHECK(count("U_before_init[index == 0]").out == "2\n");
  CHECK(count("U_flush[level == -3 && pid == 0]").out == "1\n");
  CHECK(run_mpi(box, "mpirun -n 2 mpi_scenario user_events").status == 0);
}

TEST_CASE("what is past a recording's limits is counted") {
  const Sandbox box;
  REQUIRE(run_mpi(box, "mpirun -n 1 " + by_hand + "mpi_scenario past_limits").status == 0);
  REQUIRE(box.run(capped(800) + "clew convert run -o run.clew").status == 0);
  const Trace trace = recorded_in(box);
  CHECK(trace.event_count() == 300 + 2);
  CHECK(open_calls_of(trace).size() == 1000);
  // The recorder's own attributes are among the 256.
  CHECK_THAT(
      omissions_of(trace),
      Catch::UnorderedEquals(Lines{"63 user attributes with a name beyond the first 256",
                                   "2 user events with over 64 attributes, or a name that is empty or over 255 bytes",
                                   "1005 receives that were posted and never completed",
                                   "5 unfinished requests beyond the first 1000 of a rank"}));
}

}  // namespace
}  // namespace clew::test
