#include "matcher/follow/reach.hpp"

#include "matcher/follow/backlog.hpp"
#include "store/base/cpu_executor.hpp"

namespace clew {
namespace {

class Reach {
 public:
  explicit Reach(const Trace& trace)
      : trace_(trace.view()),
        reached_(CpuExecutor().zeroed<uint64_t>(words_for(trace.event_count()))),
        groups_(trace_.group_count) {}

  void spread(EventId from, bool along_messages) {
    for (open_.push_back(from); !open_.empty();) {
      EventId event = open_.back();
      open_.pop_back();
      for (const EventNumber end = trace_.process_end(event);
           event.value < end && !has_bit(reached_.data(), event.value); ++event.value) {
        reached_[event.value / 64] |= uint64_t{1} << event.value % 64;
        if (along_messages && is_send(trace_.kind(event))) follow(event);
      }
    }
  }

  Bitmap events() const {
    const size_t count = trace_.event_count;
    if (!left_window_) return reached_;
    return make_bitmap(CpuExecutor(), reached_.size(), [=](size_t word) { return bits_below(count, word); });
  }

 private:
  void follow(EventId send) {
    left_window_ = left_window_ || trace_.doubts(send).has(Doubt::EndLeftWindow);
    if (trace_.class_of(send).linkage == Linkage::Group) {
      if (groups_[trace_.group(send).value]) return;
      groups_[trace_.group(send).value] = true;
    }
    trace_.for_each_other_end(send, [&](EventId target) { open_.push_back(target); });
  }

  const TraceView& trace_;
  Bitmap reached_;
  std::vector<bool> groups_;
  std::vector<EventId> open_;
  bool left_window_ = false;  ///< A way leads out of the window, and could come back anywhere.
};

}  // namespace

Bitmap within_reach(const Trace& trace, const Program& chain, const Bitmap& undecided) {
  const bool follows = chain.any([](const Instruction& step) { return is_follow(step.opcode); });
  Reach reach(trace);
  for_each_event(undecided, [&](EventId start) { reach.spread(start, follows); });
  for (EventId event{0}; follows && event.value < trace.event_count(); ++event.value) {
    if (trace.view().doubts(event).has(Doubt::OtherEnds) && trace.view().kind(event) == Kind::Receive) {
      reach.spread(event, follows);
    }
  }
  return reach.events();
}

}  // namespace clew
