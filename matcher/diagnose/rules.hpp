// The families of rules. Each is in the file of its name.
//
// Every member of the team calls each, and looks at its own events. What they find goes to the leader's `findings`.
#pragma once

#include "matcher/diagnose/findings.hpp"

namespace clew::diagnose {

class Leftovers;

/// By communicator and member: how many collectives it has begun. Only the leader has it.
using Attendance = std::map<int64_t, std::map<Rank, int64_t>>;

Attendance check_collectives(const Run& run, Findings& findings);
void check_messages(const Run& run, const Leftovers& leftovers, Findings& findings);
void check_hang(const Run& run, const Leftovers& leftovers, const Attendance& attendance, Findings& findings);
void check_epochs(const Run& run, Findings& findings);
void check_overlaps(const Run& run, Findings& findings);
void check_gpu_buffers(const Run& run, Findings& findings);
void check_buffering(const Run& run, Findings& findings);
void check_races(const Run& run, const Leftovers& leftovers, Findings& findings);
void find_odd_process(const Run& run, Findings& findings);
/// The late senders and the critical path.
void measure_timing(const Run& run, Findings& findings);
/// For a trace without times.
void find_longest_chain(const Run& run, Findings& findings);

/// For `Finding::chain`.
std::string chain_for(const Trace& trace, const Finding& finding);

}  // namespace clew::diagnose
