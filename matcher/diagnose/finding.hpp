// What a diagnosis says, as data. It points into its trace.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "grammar/source.hpp"
#include "store/trace/notes.hpp"
#include "store/trace/trace.hpp"

namespace clew::diagnose {

using clew::Severity;

/// In the order of a report, causes before their effects. Each comment lists the parties.
enum class Fault : uint8_t {
  Truncation,           ///< The send and the receive.
  TypeMismatch,         ///< The same.
  CollectiveOperation,  ///< The member that differs, and one of the others. So too the next four.
  CollectiveRoot,
  CollectiveReduction,
  CollectiveDatatype,
  CollectiveSize,
  CollectiveTotal,    ///< A member that gives and one that takes, with the totals as their amounts.
  CollectiveSkipped,  ///< A member that called it, and one that left without.
  OutsideEpoch,       ///< The access.
  EpochLeftOpen,      ///< The last access, and the freeing of the window.
  Aborted,            ///< The call.
  InvalidCall,        ///< The call.
  StrayCall,          ///< The call, which came before MPI_Init or after MPI_Finalize.
  Died,               ///< Each rank that may have been the first.
  Deadlock,           ///< The cycle: each waits for the next. The amount is the number of all ranks that are stuck.
  WaitsForDead,       ///< The call, and whom it waits for. So too the next two.
  WaitsForLeft,
  WaitsForBusy,
  WaitsForUnknown,  ///< The call.
  UnreceivedSend,
  UnservedReceive,
  UnfinishedRequest,
  FreedReceive,
  Overlap,       ///< A receive that is pending, and a call on a part of its buffer.
  SharedBuffer,  ///< The same for a call on the very same buffer.
  GpuBuffer,     ///< The MPI call, and the work on the GPU.
  Buffering,     ///< The cycle.
  Race,          ///< The receive, its send, and the other send.
  OddProcess,    ///< It and a peer, with their numbers of like events as amounts. The amount is the number of peers.
  LateSender,    ///< The send and the receive of the process that cost most, with that as the first's amount.
  CriticalPath,  ///< Its first and last events, its main process, and the events that end its longest stretches.
  LongestChain,  ///< Its first and last events. The amount is its number of messages.
};

/// An event, an unfinished call (perhaps with its event), or just a process.
struct Party {
  Pid pid{};
  std::optional<EventId> event = {};
  const OpenCall* call = nullptr;
  double amount = 0;
  const OpenCall* awaited_in = nullptr;  ///< The call in which its thread stands or polls.
};

/// A send and a receive that would have fitted but for one thing.
struct NearMiss {
  enum class Difference : uint8_t { Tag, Communicator, Sender, Receiver };

  Party send;
  Party receive;
  Difference difference;
};

/// All cases of one fault at the same call sites. The parties are those of the first.
struct Finding {
  Fault fault;
  std::vector<Party> parties;
  uint64_t count = 1;
  double amount = 0;      ///< Times are in ns.
  bool doubtful = false;  ///< It may be right after all, so it is no error.
  std::optional<NearMiss> near_miss = {};
  std::string chain = {};  ///< It matches the finding's events. Empty if there are none.

  Severity severity() const;
  std::string_view rule() const;
  /// The parties, and then those that only the near miss has.
  std::vector<Party> everyone() const;
};

/// In the order of a report.
std::vector<std::string> rule_names();

Party party_of(const Trace& trace, EventId event);
const std::string& op_of(const Trace& trace, const Party& party);
const std::string& site_of(const Trace& trace, const Party& party);
int64_t value_of(const OpenCall& call, const std::string& attribute);
int64_t value_of(const Trace& trace, const Party& party, const std::string& attribute);

/// Those of the parties. For a call without an event it is the last of its process.
std::vector<EventId> events_of(const Trace& trace, const Finding& finding);
/// Each once, in the order of the parties.
std::vector<std::string> sites_of(const Trace& trace, const Finding& finding);

}  // namespace clew::diagnose
