#include "matcher/diagnose/own_events.hpp"

namespace clew::diagnose {

OwnEvents::OwnEvents(const Trace& trace, ranks::Team& team)
    : trace_(trace), processes_(trace.data().processes), all_(trace.event_count()) {
  if (team.is_alone()) {
    view_ = trace.view({column::links});
    return;
  }
  share_ = std::make_unique<ranks::Share>(trace, team, CpuExecutor());
  share_->bring({column::links});
  view_ = share_->view();
  first_ = share_->division().first(team.rank());
  const auto owner_of = [&](const Process& process) {
    return process.first.value == all_ ? ranks::Rank{team.size() - 1} : owner(process.first);
  };
  processes_ = std::ranges::equal_range(processes_, team.rank(), {}, owner_of);
}

Values OwnEvents::values(AttributeId attribute) const {
  if (!share_) return {trace_.view({column::of(attribute)}).attributes[attribute.value]};
  share_->bring({column::of(attribute)});
  return {share_->view().attributes[attribute.value], first_};
}

}  // namespace clew::diagnose
