// Matches on several ranks, each of which holds the events of some processes. The leader has the engine, and the
// others serve it.
#pragma once

#include "matcher/engine/engine.hpp"
#include "matcher/ranks/team.hpp"

namespace clew::ranks {

class TeamEngine : public Engine {
 public:
  /// A superset of the events that start a match: those at which its first atom fits.
  virtual Bitmap opening_bits(const Program& chain) = 0;
};

/// Work in which all ranks run the same code, each on a trace that it has opened itself.
using JointWork = std::function<void(const Trace&, Team&)>;

/// The leader's side of a job.
class Leader {
 public:
  explicit Leader(Team& team) : team_(team) {}

  /// `trace` and this object must outlive the engine. The other ranks serve the one that was made last. It does not
  /// `foresee`.
  std::unique_ptr<TeamEngine> make_engine(const Trace& trace, const EngineOptions& options);

  /// Does `work` while the other ranks do the one that they serve with. That ends their service to any engine.
  void work_jointly(const Trace& trace, const JointWork& work);

  /// Lets the other ranks go. False if an exception has left them in the middle of something, so that the job must
  /// be ended by force.
  [[nodiscard]] bool dismiss();

 private:
  Team& team_;
  bool in_step_ = true;
};

/// Answers the leader until it dismisses this rank. `open` must give the leader's trace. After an exception the job
/// must be ended by force.
void serve(Team& team, const std::function<Trace()>& open, const JointWork& work);

}  // namespace clew::ranks
