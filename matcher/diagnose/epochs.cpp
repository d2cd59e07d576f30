// One-sided accesses that no fence, lock or start has opened, or that nothing closes.

#include <algorithm>

#include "matcher/diagnose/rules.hpp"

namespace clew::diagnose {
namespace {

enum class WindowCall : uint8_t { Other, Access, Fence, Open, Close, Free };

WindowCall window_call(std::string_view op) {
  constexpr auto accesses =
      std::to_array<std::string_view>({"put", "get", "rput", "rget", "accumulate", "raccumulate", "get_accumulate",
                                       "rget_accumulate", "fetch_and_op", "compare_and_swap"});
  if (std::ranges::count(accesses, op) != 0) return WindowCall::Access;
  if (op == "win_lock" || op == "win_lock_all" || op == "win_start") return WindowCall::Open;
  if (op == "win_unlock" || op == "win_unlock_all" || op == "win_complete") return WindowCall::Close;
  return op == "win_fence" ? WindowCall::Fence : op == "win_free" ? WindowCall::Free : WindowCall::Other;
}

/// A window as one process uses it.
struct Window {
  bool fenced = false;
  int64_t open_epochs = 0;
  std::optional<EventId> unclosed;  ///< The last access since something was closed.

  void take(WindowCall call, EventId event, Cases& cases) {
    if (call == WindowCall::Access && !fenced && open_epochs <= 0) {
      cases.add(Fault::OutsideEpoch, event);
    } else if (call == WindowCall::Access) {
      unclosed = event;
    } else if (call == WindowCall::Open) {
      ++open_epochs;
    } else if (call == WindowCall::Free) {
      if (unclosed) cases.add(Fault::EpochLeftOpen, *unclosed, event);
    } else {
      fenced = fenced || call == WindowCall::Fence;
      open_epochs -= call == WindowCall::Close ? 1 : 0;
      unclosed.reset();
    }
  }
};

}  // namespace

void check_epochs(const Run& run, Findings& findings) {
  const Values numbers = run.values("window");
  if (!numbers.exist() || run.lacks_calls()) return;
  const Values comms = run.values("comm");
  std::vector<WindowCall> calls;
  for (const EventClass& type : run.trace.data().classes) calls.push_back(window_call(run.trace.text(type.op)));
  std::map<int64_t, int> threads;  // Another thread of the rank may open and close the epochs.
  for (const Process& process : run.processes()) threads[process.rank] += run.is_stream(process) ? 0 : 1;
  scan_processes(run, findings, [&](const Process& process, Cases& cases) {
    if (threads.at(process.rank) != 1) return;
    std::map<std::pair<int64_t, int64_t>, Window> windows;
    for (EventId event = process.first; event.value < end_of(process); ++event.value) {
      const WindowCall call = calls[run.own.class_id(event).value];
      if (call != WindowCall::Other && numbers[event] != absent)
        windows[{comms[event], numbers[event]}].take(call, event, cases);
    }
  });
}

}  // namespace clew::diagnose
