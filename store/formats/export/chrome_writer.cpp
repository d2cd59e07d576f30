// Perfetto drops a slice that overlaps another without lying within it, and an arrow whose end is in no slice or which
// points back in time. So every event gets a slice around its drawn time, cut so that all nest.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "store/formats/export/drawn_times.hpp"
#include "store/formats/export/labels.hpp"
#include "store/formats/json_text.hpp"
#include "store/formats/writers.hpp"

namespace clew {
namespace {

using Window = std::optional<std::span<const EventId>>;

class ChromeWriter final : public MatchWriter {
 public:
  /// Writes the events at once.
  ChromeWriter(const Trace& trace, Window window, const std::optional<std::string>& chain, OutputStream& out)
      : trace_(trace), view_(trace.view()), window_(window), times_(trace), out_(out) {
    describe_classes();
    for (AttributeId id{0}; id.value < trace.data().attributes.size(); ++id.value) {
      const std::string& name = trace.data().attributes[id.value].name;
      const bool taken = name == "op" || name == "site";
      if (view_.attributes[id.value].width != 0 || id == attribute::peer) {
        attributes_.emplace_back(id, ',' + json_text(taken ? name + '_' : name) + ':');
      }
    }
    out_.write(R"({"displayTimeUnit":"ns","traceEvents":[)");
    name_tracks();
    if (chain) {
      chain_ = json_text(*chain);
      add_name("process_name", match_track(), "matches of " + *chain);
    }
    for (uint32_t process = 0; process < view_.process_count; ++process) add_process(process);
  }

  /// A span from the match's first event to its last. Such spans may overlap.
  void add(EventId start, std::span<const EventId> events) override {
    constexpr size_t most_listed = 32;
    const auto [first, last] = std::ranges::minmax(events, {}, [&](EventId event) { return times_[event]; });
    std::string listed;
    for (const EventId event : events.first(std::min(events.size(), most_listed)))
      listed += place_text(view_, event) + ' ';
    listed = events.size() > most_listed ? listed + "..." : listed.substr(0, listed.size() - 1);
    for (const char phase : {'b', 'e'}) {
      begin_record(phase, match_track(), phase == 'b' ? times_[first] : times_[last] + times_.step());
      record_ += fmt::format(R"(,"cat":"match","name":{},"id":{})", chain_, match_count_);
      if (phase == 'b') {
        record_ += fmt::format(R"(,"args":{{"match":{},"start":"{}","size":{},"events":"{}"}})", match_count_,
                               place_text(view_, start), events.size(), listed);
      }
      end_record();
    }
    ++match_count_;
  }

  void finish() override { out_.write("\n]}\n"); }

 private:
  /// Viewers take only 32 bits, give 0 a meaning, and join threads of different processes that have one id.
  struct Track {
    size_t pid;
    size_t tid;
  };

  Track match_track() const { return {rank_numbers_.size() + 1, tracks_.size() + 1}; }
  bool shows(EventId event) const { return !window_ || std::ranges::binary_search(*window_, event); }

  void describe_classes() {
    for (const EventClass& type : trace_.data().classes) {
      std::string& fields = class_fields_.emplace_back(
          fmt::format(R"(,"cat":"{}","name":{},"args":{{)", letter_of(type.kind),
                      json_text(type.kind == Kind::User && type.name != TextId{} ? trace_.text(type.name)
                                                                                 : class_label(trace_, type))));
      if (type.op != TextId{}) fields += R"("op":)" + json_text(trace_.text(type.op)) + ',';
      if (type.site != TextId{}) fields += R"("site":)" + json_text(trace_.text(type.site)) + ',';
    }
  }

  void name_tracks() {
    for (const Process& process : trace_.data().processes) rank_numbers_[process.rank] = 0;
    size_t number = 0;
    for (auto& [rank, pid] : rank_numbers_) pid = ++number;
    std::vector<bool> named(number + 1);
    for (const Process& process : trace_.data().processes) {
      const Track track = tracks_.emplace_back(Track{rank_numbers_[process.rank], tracks_.size() + 1});
      if (window_) {
        const auto next = std::ranges::lower_bound(*window_, process.first);
        if (next == window_->end() || next->value >= process.first.value + process.event_count) continue;
      }
      if (!named[track.pid]) add_name("process_name", track, fmt::format("rank {}", process.rank));
      named[track.pid] = true;
      add_name("thread_name", track, process_label(trace_, process));
    }
  }

  void add_name(std::string_view what, Track track, const std::string& name) {
    begin_record('M', track, 0);
    record_ += fmt::format(R"(,"name":"{}","args":{{"name":{}}})", what, json_text(name));
    end_record();
  }

  void add_number(int64_t number) {
    const fmt::format_int digits(number);
    record_.append(digits.data(), digits.size());
  }

  void add_microseconds(int64_t nanoseconds) {
    add_number(nanoseconds / 1000);
    if (nanoseconds % 1000 == 0) return;
    add_number(1000 + nanoseconds % 1000);
    record_[record_.size() - 4] = '.';
  }

  void begin_record(char phase, Track track, int64_t time) {
    record_ = std::exchange(is_first_, false) ? "\n{\"ph\":\"" : ",\n{\"ph\":\"";
    (record_ += phase) += R"(","pid":)";
    add_number(static_cast<int64_t>(track.pid));
    record_ += R"(,"tid":)";
    add_number(static_cast<int64_t>(track.tid));
    record_ += R"(,"ts":)";
    add_microseconds(time);
  }

  void end_record() { out_.write(record_ += '}'); }

  /// A user event lasts from its time on and may hold others. A receive's call ends at its time.
  void add_process(uint32_t index) {
    const Process& process = view_.processes[index];
    const EventNumber after = process.first.value + process.event_count;
    const int64_t least = std::max<int64_t>(1, times_.step() * 3 / 4);
    std::vector<int64_t> open_ends;
    int64_t free_from = 0;
    for (EventId event = process.first; event.value < after; ++event.value) {
      if (!shows(event)) continue;
      const int64_t time = times_[event];
      for (; !open_ends.empty() && open_ends.back() <= time; open_ends.pop_back()) {
        free_from = std::max(free_from, open_ends.back());
      }
      const Kind kind = view_.kind(event);
      const int64_t duration =
          times_.step() == 1 ? std::clamp<int64_t>(view_.recorded(event, attribute::duration), 0, INT64_MAX / 4) : 0;
      const int64_t begin = kind == Kind::Receive ? std::max(time - duration, free_from) : time;
      int64_t end = time + (kind == Kind::Receive ? least : std::max(duration, least));
      if (kind != Kind::User && event.value + 1 < after) end = std::min(end, times_[{event.value + 1}]);
      if (!open_ends.empty()) end = std::min(end, open_ends.back());
      open_ends.push_back(end);
      free_from = time + 1;
      add_slice(event, tracks_[index], begin, end);
      if (kind == Kind::Receive) add_arrows(event);
    }
  }

  void add_slice(EventId event, Track track, int64_t begin, int64_t end) {
    begin_record('X', track, begin);
    record_ += R"(,"dur":)";
    add_microseconds(end - begin);
    (record_ += class_fields_[view_.class_id(event).value]) += R"("index":)";
    add_number(static_cast<int64_t>(view_.place(event).index));
    for (const auto& [id, before] : attributes_) {
      const int64_t value = id == attribute::peer ? view_.peer(event) : view_.recorded(event, id);
      if (value == absent) continue;
      record_ += before;
      add_number(value);
    }
    record_ += '}';
    end_record();
  }

  /// Where many give and many take, each taker gets one arrow: from the last to give, which is whom it waited for.
  void add_arrows(EventId receive) {
    const auto add_arrow = [&](EventId source) {
      if (!shows(source)) return;
      ++arrow_count_;
      for (const EventId event : {source, receive}) {
        begin_record(event == source ? 's' : 'f', tracks_[view_.process_index(event).value], times_[event]);
        record_ += event == source ? R"(,"cat":"clew","name":"message","id":)"
                                   : R"(,"bp":"e","cat":"clew","name":"message","id":)";
        add_number(arrow_count_);
        end_record();
      }
    };
    if (view_.hyperedge_size(receive, Side::Sources) > 1 && view_.hyperedge_size(receive, Side::Targets) > 1) {
      return add_arrow(times_.last_source(view_.group(receive)));
    }
    view_.for_each_other_end(receive, add_arrow);
  }

  const Trace& trace_;
  const TraceView& view_;
  Window window_;
  DrawnTimes times_;
  OutputStream& out_;
  std::string chain_;
  std::vector<std::string> class_fields_;
  std::vector<std::pair<AttributeId, std::string>> attributes_;
  std::map<int64_t, size_t> rank_numbers_;
  std::vector<Track> tracks_;
  std::string record_;
  bool is_first_ = true;
  int64_t arrow_count_ = 0;
  uint64_t match_count_ = 0;
};

}  // namespace

void write_chrome(const Trace& trace, OutputStream& out) { ChromeWriter(trace, {}, {}, out).finish(); }

void write_chrome_window(const Trace& trace, std::span<const EventId> events, OutputStream& out) {
  ChromeWriter(trace, events, {}, out).finish();
}

std::unique_ptr<MatchWriter> chrome_matches(const Trace& trace, const std::string& chain, OutputStream& out) {
  return std::make_unique<ChromeWriter>(trace, Window(), chain, out);
}

}  // namespace clew
