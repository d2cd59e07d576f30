// Where the rules put what they find. Cases of one fault at the same sites become one finding.
#pragma once

#include <functional>

#include "matcher/diagnose/stretches.hpp"

namespace clew::diagnose {

class Findings {
 public:
  explicit Findings(const Trace& trace) : trace_(trace) {}

  /// Returns the finding if it is the first of its kind, for the caller to complete.
  Finding* add(Finding finding);
  /// Errors first.
  std::vector<Finding> sorted() &&;

 private:
  const Trace& trace_;
  std::vector<Finding> findings_;
  std::map<std::tuple<Fault, bool, std::set<std::string>>, size_t> indexes_;
};

/// What one thread finds among events. A case that is like an earlier one costs no memory.
class Cases {
 public:
  struct Case {
    Fault fault;
    std::array<EventId, 3> events;  ///< They end at the first `no_event()`.
    bool doubtful = false;
  };

  explicit Cases(const Run& run, StretchId stretch = {}) : run_(&run), stretch_(stretch) {}

  void add(Fault fault, EventId first, EventId second = no_event()) { add({fault, {first, second, no_event()}}); }
  /// The events that tell it from other cases must be own ones.
  void add(const Case& found);
  /// For any two events, with their classes.
  void add(const Case& found, std::pair<ClassId, ClassId> classes);

  /// Gives the leader all members' cases, as if one thread had gone through each stretch.
  static void hand_over(const Run& run, const std::vector<Cases>& own, Findings& findings);

 private:
  struct Key {
    StretchId stretch;
    Fault fault;
    bool doubtful;
    std::array<uint32_t, 3> classes;  ///< Each plus 1, or 0.

    friend auto operator<=>(const Key&, const Key&) = default;
  };

  struct Tally {
    Case first;
    uint64_t count;
  };

  void count(const Case& found, const std::array<uint32_t, 3>& classes);

  const Run* run_;
  StretchId stretch_;
  std::map<Key, Tally> cases_;
};

/// One for each of the stretches.
std::vector<Cases> cases_for(const Run& run, const std::vector<Stretch>& stretches);

/// Calls `scan` for each own process, on all threads.
void scan_processes(const Run& run, Findings& findings, const std::function<void(const Process&, Cases&)>& scan);

}  // namespace clew::diagnose
