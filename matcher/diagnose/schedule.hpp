// Runs a trace again, in an order that happens-before allows, and in which some sends wait for their receives.
//
// A process has three moments before each event: a blocking send returns; the requests that it waits for complete; and
// a blocking receive is posted. Requests are posted after the first, since the trace does not say when exactly.
//
// Each member of the team runs its own processes, and between rounds tells the others how far these have got. The order
// depends on the team, but where the processes get stuck does not.
#pragma once

#include <deque>

#include "matcher/diagnose/holds.hpp"
#include "store/base/interrupt.hpp"

namespace clew::diagnose {

/// What a Schedule tells of a run. A class that wants to know derives from this one, and hides some of its members.
struct Onlooker {
  /// The most events that a process runs while others could.
  static constexpr EventNumber turn = 1 << 14;

  /// Before the event that it holds back. It is not called for one that has been lifted.
  static void pass(ProcessIndex /*process*/, const Hold& /*hold*/) {}
  static void run(ProcessIndex /*process*/, EventId /*event*/, bool /*is_first*/) {}
  /// What it puts into a member's parcel arrives there before any event runs that depends on this round's.
  static void send_mail(ranks::Parcels& /*outgoing*/) {}
  /// Takes all that `send_mail` has put.
  static void take_mail(ranks::Rank /*sender*/, ranks::Parcel& /*mail*/) {}
};

/// All members of the team make each call.
class Schedule {
 public:
  /// Where a process stands: at a send that holds it, or at a receive.
  struct Stop {
    EventId event;
    ClassId type;
    bool held;
  };

  Schedule(const Run& run, const Holds& holds);

  /// Goes on for as long as any event can run. Returns whether all have.
  template <class Watcher>
  bool advance(Watcher& onlooker) {
    for (bool goes_on = true; goes_on;) {
      for (size_t work = 0; !ready_.empty() && work < round_;) work += take_turn(onlooker);
      if (run_.team.is_alone()) break;
      ranks::Parcels news = run_.team.blank();
      put_news(news);
      onlooker.send_mail(news);
      news = run_.team.exchange(std::move(news));
      goes_on = false;
      for (ranks::Rank sender{0}; sender.value < news.size(); ++sender.value) {
        goes_on = take_news(sender, news[sender.value]) || goes_on;
        onlooker.take_mail(sender, news[sender.value]);
      }
    }
    return run_.team.sum(unfinished_) == 0;
  }

  /// After `advance` has returned false: processes of which each waits for the next. At least one is held.
  std::vector<Stop> circle() const;
  /// Lets go of all sends of the classes that hold a process of the circle.
  void lift(const std::vector<Stop>& circle);
  /// Lets go of only the first hold in the circle.
  void lift_one(const std::vector<Stop>& circle);

 private:
  using Moment = uint64_t;
  static constexpr Moment send_returned = 1, requests_completed = 2;

  struct Waiter {
    Moment until;
    ProcessIndex process;

    bool operator<(const Waiter& other) const { return until > other.until; }
  };

  /// Of another member's process, only the clock and the waiters are kept.
  struct Runner {
    EventId first;
    EventId next;
    EventNumber end;
    Moment clock;
    std::span<const Hold> holds = {};
    bool stopped = false;
    bool has_news = false;
    std::vector<Waiter> waiters = {};  ///< A heap, the earliest first.

    bool is_held() const { return !holds.empty() && holds.front().before == next; }
  };

  struct Progress {
    ProcessIndex process;
    Moment clock;
  };

  /// What a group's receives wait for.
  struct Unrun {
    EventNumber own_sources;
    uint32_t members;  ///< Of the team, this one included, that have sources yet to run.
  };

  struct Standing;

  static Moment moment(EventId event) { return Moment{3} * event.value; }

  /// Returns a measure of the work.
  template <class Watcher>
  size_t take_turn(Watcher& onlooker) {
    throw_if_interrupted();
    const ProcessIndex process = ready_.front();
    ready_.pop_front();
    Runner& runner = runners_[process.value];
    const EventId began = runner.next;
    const Moment clock = runner.clock;
    const EventNumber end = began.value + std::min(runner.end - began.value, Watcher::turn);
    for (; runner.next.value < end && pass_holds(process, runner, onlooker) && pass(process, runner);
         ++runner.next.value) {
      onlooker.run(process, runner.next, runner.next == runner.first);
      runner.clock = moment(EventId{runner.next.value + 1});
    }
    end_turn(process, runner, clock);
    return runner.next.value - began.value + 1;
  }

  // These return false if the process must wait.

  template <class Watcher>
  bool pass_holds(ProcessIndex process, Runner& runner, Watcher& onlooker) {
    for (; runner.is_held(); runner.holds = runner.holds.subspan(1)) {
      const Hold& hold = runner.holds.front();
      const ClassId type = own_.class_id(hold.send);
      if (lifted_[type.value] || hold.posting.before == no_event()) continue;
      if (!run_.operation(type).blocks) runner.clock = moment(runner.next) + send_returned;
      const Moment within = hold.posting.blocks ? requests_completed : send_returned;
      if (!has_come(process, hold.posting.before, moment(hold.posting.before) + within)) return false;
      onlooker.pass(process, hold);
    }
    return true;
  }

  bool pass(ProcessIndex process, Runner& runner) {
    const EventId event = runner.next;
    const EventClass& type = own_.class_of(event);
    if (type.linkage == Linkage::None) return true;
    if (type.kind != Kind::Receive) {
      if (type.linkage == Linkage::Group && --unrun_[own_.group(event).value].own_sources == 0)
        end_own_sources(own_.group(event));
      return true;
    }
    runner.clock = moment(event) + requests_completed;
    if (type.linkage == Linkage::Pair) {
      const EventId send = own_.partner(event);
      return has_come(process, send, moment(EventId{send.value + 1}));
    }
    runner.stopped = unrun_[own_.group(event).value].members != 0;
    return !runner.stopped;
  }

  /// Whether the process of `event` has got to that moment. If not, `process` is woken when it has.
  bool has_come(ProcessIndex process, EventId event, Moment until) {
    Runner& other = runners_[run_.outline.process_index(event).value];
    if (other.clock >= until) return true;
    stop(process, other, until);
    return false;
  }

  void stop(ProcessIndex process, Runner& awaited, Moment until);
  void end_turn(ProcessIndex process, Runner& runner, Moment clock_before);
  void end_own_sources(GroupId group);
  void end_sources_of_a_member(GroupId group);
  void wake(ProcessIndex process);
  void wake_waiters(Runner& runner);
  void put_news(ranks::Parcels& outgoing);
  /// Returns whether the sender has done anything, or has more to do.
  bool take_news(ranks::Rank sender, ranks::Parcel& news);
  std::vector<Standing> standings() const;

  const Run& run_;
  const OwnEvents& own_;
  size_t round_;  ///< The work after which the others are told.
  std::vector<Runner> runners_;
  std::deque<ProcessIndex> ready_;
  std::vector<Unrun> unrun_;  ///< By group.
  std::vector<bool> lifted_;  ///< By class.
  size_t unfinished_;
  std::vector<ProcessIndex> moved_;  ///< In this round.
  std::vector<GroupId> sent_;        ///< The groups whose last own source has run in this round.
};

}  // namespace clew::diagnose
