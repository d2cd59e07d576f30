#include "cli/report/diagnosis_words.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/report/event_text.hpp"
#include "cli/report/terminal.hpp"

namespace clew::cli {
namespace {

std::string nanoseconds_text(double ns) {
  if (ns >= 1e9) return fmt::format("{:.2f} s", ns / 1e9);
  if (ns >= 1e6) return fmt::format("{:.1f} ms", ns / 1e6);
  return ns >= 1e3 ? fmt::format("{:.1f} us", ns / 1e3) : fmt::format("{:.0f} ns", ns);
}

std::string amount_text(double amount) { return grouped(static_cast<uint64_t>(amount)); }

class FindingWords {
 public:
  FindingWords(const Trace& trace, const diagnose::Finding& finding)
      : trace_(trace),
        finding_(finding),
        first_(finding.parties.front()),
        second_(finding.parties[finding.parties.size() > 1 ? 1 : 0]) {}

  std::string message() const {
    std::string text = fault();
    if (finding_.near_miss) text += "; near miss: " + near_miss(*finding_.near_miss);
    if (finding_.count == 1 || finding_.fault == Fault::LateSender) return text;
    return fmt::format("{} ({}{} such cases)", text, finding_.fault == Fault::Race ? "at least " : "",
                       grouped(finding_.count));
  }

 private:
  using Fault = diagnose::Fault;
  using NearMiss = diagnose::NearMiss;
  using Party = diagnose::Party;

  int64_t value(const Party& party, const char* attribute) const {
    return diagnose::value_of(trace_, party, attribute);
  }

  /// What the value stands for, or else its number.
  std::string meaning(const Party& party, const char* attribute) const {
    const int64_t number = value(party, attribute);
    const auto names = trace_.notes().value_names.find(attribute);
    if (names == trace_.notes().value_names.end() || !names->second.contains(number))
      return fmt::format("{} {}", attribute, number);
    return attribute == std::string_view("comm") ? fmt::format("comm {} ({})", number, names->second.at(number))
                                                 : names->second.at(number);
  }

  std::string process(const Party& party) const {
    const int64_t rank = trace_.outline().rank_of(party.pid);
    return rank == party.pid.value ? fmt::format("rank {}", rank)
                                   : fmt::format("process {} of rank {}", party.pid.value, rank);
  }

  /// "send at a.c:3"
  std::string call(const Party& party) const {
    std::string text = diagnose::op_of(trace_, party);
    if (party.call == nullptr && party.event) {
      const EventClass& type = trace_.class_of(*party.event);
      if (text.empty()) text = type.kind == Kind::User ? "event" : is_send(type.kind) ? "send" : "receive";
      if (type.name.value != 0) text += " '" + trace_.text(type.name) + "'";
    }
    const std::string& site = diagnose::site_of(trace_, party);
    return site.empty() ? text : text + " at " + site;
  }

  /// "rank 0's send at a.c:3"
  std::string own(const Party& party) const { return process(party) + "'s " + call(party); }

  std::string tag(const Party& party) const {
    if (value(party, "any_tag") == 1) return "any tag";
    if (value(party, "tag") != absent) return fmt::format("tag {}", value(party, "tag"));
    return party.event ? "tag '" + trace_.text(trace_.class_of(*party.event).name) + "'" : "no tag";
  }

  std::string near_miss(const NearMiss& miss) const {
    const auto compared = [&](const std::string& sent, const std::string& asked) {
      return fmt::format("{} {}, but {} {}", own(miss.send), sent, own(miss.receive), asked);
    };
    switch (miss.difference) {
      case NearMiss::Difference::Tag: return compared("has " + tag(miss.send), "asks for " + tag(miss.receive));
      case NearMiss::Difference::Communicator:
        return compared("is on the communicator " + meaning(miss.send, "comm"), "on " + meaning(miss.receive, "comm"));
      case NearMiss::Difference::Sender:
        return compared("fits otherwise", fmt::format("asks for the peer {}", value(miss.receive, "peer")));
      default: return compared(fmt::format("goes to the peer {}", value(miss.send, "peer")), "fits otherwise");
    }
  }

  /// The first few parties, each as `words` has it.
  template <class Words>
  std::string listed(Words words) const {
    constexpr size_t most = 4;
    const std::vector<Party>& parties = finding_.parties;
    std::vector<std::string> parts;
    for (size_t i = 0; i < std::min(parties.size(), most); ++i)
      parts.push_back(words(parties[i], parties[(i + 1) % parties.size()]));
    if (parties.size() > most) parts.push_back(fmt::format("and {} more", grouped(parties.size() - most)));
    return fmt::format("{}", fmt::join(parts, "; "));
  }

  static bool polls(const Party& party) {
    return party.awaited_in != nullptr && party.awaited_in->state == OpenCall::State::Polling;
  }

  static bool waits_for_request(const Party& party) {
    return party.awaited_in != nullptr && party.call->state == OpenCall::State::Posted &&
           party.awaited_in != party.call;
  }

  std::string waits_for_one_that(std::string_view fate) const {
    return fmt::format("{}{} {}", waits(first_, second_),
                       waits_for_request(first_) ? "; " + process(second_) : ", which", fate);
  }

  std::string waits(const Party& party, const Party& awaited) const {
    const bool for_request = waits_for_request(party);
    return fmt::format("{} {} {} for {}{}{}", process(party), polls(party) ? "polls with" : "waits in",
                       call(for_request ? Party{party.pid, {}, party.awaited_in} : party),
                       value(party, "any_source") == 1 ? "any rank, such as " : "", process(awaited),
                       for_request ? ", through its " + call(party) : "");
  }

  std::string_view deadlock_proviso() const {
    if (finding_.doubtful) return ", unless a thread outside MPI ends it";
    return std::ranges::any_of(finding_.parties, polls) ? ", unless a rank that polls has other work" : "";
  }

  std::string circle() const {
    return listed([&](const Party& party, const Party& next) { return waits(party, next); });
  }

  std::string disagreement(std::string_view aspect, const std::string& odd, const std::string& usual) const {
    if (first_.event && second_.event && first_.pid == second_.pid) {
      const bool gives = is_send(trace_.class_of(*first_.event).kind);
      return fmt::format("the two sides of a collective disagree in {}: {} gives {}, but takes {}", aspect, own(first_),
                         gives ? odd : usual, gives ? usual : odd);
    }
    return fmt::format("the members of a collective disagree in {}: {} has {}, but {} has {}", aspect, own(first_), odd,
                       own(second_), usual);
  }

  std::string disagreement(std::string_view aspect, const char* attribute) const {
    return disagreement(aspect, meaning(first_, attribute), meaning(second_, attribute));
  }

  std::string bytes(const Party& party) const { return fmt::format("{} bytes", value(party, "bytes")); }

  std::string deaths() const {
    const std::string places = listed([&](const Party& party, const Party&) {
      return process(party) + (party.call != nullptr ? " ended inside " + call(party) : " ended outside any MPI call");
    });
    return "the run ended without MPI_Finalize, by a crash, an exit or an error in MPI: " + places;
  }

  std::string critical_path() const {
    const auto share = [&](const Party& party) { return fmt::format("{:.0f}%", 100 * party.amount / finding_.amount); };
    std::vector<std::string> stretches;
    for (const Party& party : std::span(finding_.parties).subspan(3))
      stretches.push_back(share(party) + " in or before " + call(party));
    return fmt::format("the critical path takes {}, from {} to {}, and {} of it is on {}; {}",
                       nanoseconds_text(finding_.amount), place(first_), place(second_), share(finding_.parties[2]),
                       process(finding_.parties[2]), fmt::join(stretches, ", "));
  }

  std::string place(const Party& party) const { return place_text(trace_.outline(), *party.event); }

  std::string fault() const {
    switch (finding_.fault) {
      case Fault::Truncation: {
        const int64_t capacity = value(second_, value(second_, "capacity") != absent ? "capacity" : "bytes");
        return fmt::format("a message is truncated: {} has {}, but {} has room for {}", own(first_), bytes(first_),
                           own(second_), capacity);
      }
      case Fault::TypeMismatch:
        return fmt::format("the ends of a message disagree in type: {} has {}, but {} has {}", own(first_),
                           meaning(first_, "datatype"), own(second_), meaning(second_, "datatype"));
      case Fault::CollectiveOperation:
        return fmt::format("the members of a collective disagree in operation or order: {} calls {} where {} calls {}",
                           process(first_), call(first_), process(second_), call(second_));
      case Fault::CollectiveRoot: return disagreement("its root", "root");
      case Fault::CollectiveReduction: return disagreement("its operator", "reduction");
      case Fault::CollectiveDatatype: return disagreement("type", "datatype");
      case Fault::CollectiveSize: return disagreement("size", bytes(first_), bytes(second_));
      case Fault::CollectiveTotal:
        return fmt::format(
            "the members of a collective disagree in size: {} bytes are given in all, and {} taken, in {}",
            amount_text(first_.amount), amount_text(second_.amount), call(first_));
      case Fault::CollectiveSkipped:
        return fmt::format("{} never joined a collective: {}, on {}", process(second_), own(first_),
                           meaning(first_, "comm"));
      case Fault::OutsideEpoch: return own(first_) + " accesses a window before any fence, and under no lock or start";
      case Fault::EpochLeftOpen:
        return fmt::format("no fence or unlock completes {} before {}", own(first_), call(second_));
      case Fault::Aborted:
        return fmt::format("{} called {}, with code {}", process(first_), call(first_), value(first_, "code"));
      case Fault::InvalidCall:
        return fmt::format("{} died inside {}, whose peer, tag or communicator is not valid", process(first_),
                           call(first_));
      case Fault::StrayCall:
        return fmt::format("a process died inside {}, which it called {}", call(first_),
                           value(first_, "before_init") == 1 ? "before MPI_Init" : "after MPI_Finalize");
      case Fault::Died: return deaths();
      case Fault::Deadlock:
        return fmt::format("deadlock{}: {}{}", deadlock_proviso(), circle(),
                           finding_.amount > static_cast<double>(finding_.parties.size())
                               ? fmt::format("; {} ranks are stuck in all", amount_text(finding_.amount))
                               : "");
      case Fault::WaitsForDead: return waits_for_one_that("died");
      case Fault::WaitsForLeft: return waits_for_one_that("has left through MPI_Finalize");
      case Fault::WaitsForBusy: return waits_for_one_that("was outside MPI when the recording ended");
      case Fault::WaitsForUnknown:
        return fmt::format("{} stood in {} when the recording ended; the trace does not say what it waited for",
                           process(first_), call(first_));
      case Fault::UnreceivedSend: return own(first_) + " is never received";
      case Fault::UnservedReceive: return own(first_) + " has no send";
      case Fault::UnfinishedRequest:
        return fmt::format("the request of {} is never completed by a wait or a test", own(first_));
      case Fault::FreedReceive:
        return fmt::format("the request of {} is freed without a wait, so nothing says when its data has come",
                           own(first_));
      case Fault::Overlap:
      case Fault::SharedBuffer:
        return fmt::format(
            "{} uses {} buffer of {} {}", own(second_), finding_.fault == Fault::Overlap ? "a part of the" : "the",
            value(first_, "posted_events") == absent ? "the receive in that" : "the pending", call(first_));
      case Fault::GpuBuffer:
        return fmt::format("{} uses a buffer while the GPU's {} may still be at work on it", own(first_),
                           call(second_));
      case Fault::Buffering: return "a deadlock that only buffering hid; if MPI buffers nothing, " + circle();
      case Fault::Race:
        return fmt::format(
            "a wildcard race: {} took the message of {}, but could have taken that of {}{}", own(first_), own(second_),
            own(finding_.parties[2]),
            finding_.doubtful
                ? ", unless a synchronous send rules that out; too many of those seem to wait for each other to tell"
                : "");
      case Fault::OddProcess:
        return fmt::format("{} differs from {} that behave alike: it has {} for {}, where they have {}",
                           process(first_), counted(static_cast<uint64_t>(finding_.amount), "rank"),
                           counted(static_cast<uint64_t>(first_.amount), "event"),
                           call(first_.event ? first_ : second_), amount_text(second_.amount));
      case Fault::LateSender:
        return fmt::format("{} waited {} in {} for a late {}, and {} of that for {}", call(second_),
                           nanoseconds_text(finding_.amount), counted(finding_.count, "call"), call(first_),
                           nanoseconds_text(first_.amount), process(first_));
      case Fault::CriticalPath: return critical_path();
      case Fault::LongestChain:
        return fmt::format("the trace has no times; its longest path has {}, from {} to {}",
                           counted(static_cast<uint64_t>(finding_.amount), "message"), place(first_), place(second_));
    }
    return {};
  }

  const Trace& trace_;
  const diagnose::Finding& finding_;
  const Party& first_;
  const Party& second_;
};

}  // namespace

std::string diagnosed_message(const Trace& trace, const diagnose::Finding& finding) {
  return FindingWords(trace, finding).message();
}

std::string party_line(const Trace& trace, const diagnose::Party& party) {
  if (party.event) return placed_summary(trace, *party.event);
  const OpenCall& call = *party.call;
  std::string text = fmt::format("[{}, end] unfinished {}", party.pid.value, printable(call.op));
  for (const char* name : {"peer", "any_source", "tag", "any_tag", "comm", "collective", "root", "bytes", "capacity",
                           "datatype", "reduction"}) {
    const int64_t value = diagnose::value_of(call, name);
    if (value != absent && (value != 0 || name != std::string_view("comm")))
      text += fmt::format(", {} {}", name, attribute_text(trace, name, value));
  }
  return call.site.empty() ? text : text + ", at " + printable(call.site);
}

}  // namespace clew::cli
