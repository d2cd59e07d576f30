// A trace as the run of an MPI program: its calls, communicators, datatypes, and how its ranks ended.
#pragma once

#include <set>
#include <span>

#include "matcher/diagnose/finding.hpp"
#include "matcher/diagnose/operations.hpp"
#include "matcher/diagnose/own_events.hpp"
#include "matcher/ranks/gather.hpp"

namespace clew::diagnose {

/// Of the recorded run. Those of the team that diagnoses it are called members here.
using Rank = Id<struct RecordedRankTag, int64_t>;

struct Members {
  std::vector<std::vector<Rank>> groups;  ///< Each is sorted. There are two in an intercommunicator.
  bool known = false;                     ///< If not, it has all ranks.

  bool is_inter() const { return groups.size() == 2; }
  /// The group to which that member sends.
  size_t peers_of(Rank member) const;
};

enum class TypeFit : uint8_t { Fits, AsBytes, Differs };

/// As one member of a team sees it. Whatever reads a column takes own events only, but for `party`.
class Run {
 public:
  Run(const Trace& source, ranks::Team& its_team);

  const Trace& trace;
  ranks::Team& team;
  /// It says where any event stands.
  const TraceView& outline;
  const OwnEvents own;

  std::span<const Process> processes() const { return trace.data().processes; }
  ProcessIndex index_of(const Process& process) const { return {static_cast<uint32_t>(&process - processes().data())}; }
  /// Unpacks the own part of the column.
  Values values(std::string_view attribute) const;
  const Operation& operation(ClassId type) const { return operations_[type.value]; }
  const Operation& operation(EventId event) const { return operation(own.class_id(event)); }
  /// Whether `test(class, operation)` holds for some class. If not, a rule need not look at any event.
  template <class Test>
  bool has_class(Test test) const {
    for (uint32_t type = 0; type < operations_.size(); ++type) {
      if (test(outline.classes[type], operations_[type])) return true;
    }
    return false;
  }

  /// Gives `describe(event)` for each, from the member that has it. The whole team calls it.
  template <class Describe>
  auto ask_owners(const std::vector<EventId>& events, Describe describe) const {
    return ranks::ask(team, events, [&](EventId event) { return own.owner(event); }, describe);
  }

  Party party(EventId event) const { return party_of(trace, event); }
  /// With the event that it began with, if it has one.
  Party party(const OpenCall& call) const;
  /// The event before which a receive was posted. Nothing if the trace does not say.
  std::optional<EventId> posting(EventId receive) const;

  Rank rank_of(Pid pid) const { return {outline.rank_of(pid)}; }
  bool is_stream(const Process& process) const;
  /// It will communicate no more, and that was its own choice.
  bool has_left(Rank rank) const;
  /// The run made calls that the trace does not hold.
  bool lacks_calls() const { return lacks_calls_; }
  /// Not for several threads.
  const Members& members(int64_t comm) const;

  TypeFit fit(int64_t datatype, int64_t other) const;
  /// It says nothing of its elements.
  bool is_opaque(int64_t datatype) const { return datatype == absent || element_of(datatype).empty(); }
  /// A buffer of it is known to have no gaps.
  bool is_contiguous(int64_t datatype) const { return contiguous_.contains(datatype); }

 private:
  std::string_view element_of(int64_t datatype) const;
  void read_datatypes();

  std::vector<Operation> operations_;  ///< By class.
  Values posted_events_;
  std::vector<Rank> ranks_;
  std::set<Rank> left_;
  std::set<Rank> in_calls_;
  bool lacks_calls_ = false;
  std::map<int64_t, std::string> elements_;  ///< By datatype.
  std::set<int64_t> contiguous_;
  mutable std::map<int64_t, Members> members_;
};

}  // namespace clew::diagnose
