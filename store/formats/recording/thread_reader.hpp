// Goes through the records of one thread, and knows at each point what the thread was doing.
#pragma once

#include "store/formats/recording/probed_messages.hpp"
#include "store/formats/recording/requests.hpp"

namespace clew::recording {

/// What the threads of one import share.
struct ImportContext {
  Job& job;
  EventSink& sink;
  EventWriter& writer;
  Rehearsal* rehearsal;
  bool writers_ended;
};

class ThreadReader {
 public:
  struct Call {
    Operation first;
    std::optional<Operation> second = {};
    bool begun = false;  ///< What it gives has been written.
  };

  ThreadReader(ImportContext& context, RankFile& file, RankFile::Thread& thread, OpenRequests& requests, Lane lane);

  /// Reads on until the thread's time has passed `until`, and at least `least` records, but at most `most`. It stops
  /// sooner at one that must wait for another thread or rank. Returns how many it read.
  size_t read(int64_t until = INT64_MAX, size_t least = 0, size_t most = SIZE_MAX);

  /// Of the last record read, as the trace counts it.
  int64_t time() const { return latest_ + lane_.time_offset; }
  /// Null if there is no unread record.
  const wire::Word* next_record();

  /// After the last record: writes what the calls that never returned have given.
  void finish();

  bool has_exited() const { return has_exited_; }
  Lane& lane() { return lane_; }
  /// Innermost last.
  const std::vector<Call>& calls() const { return calls_; }
  /// What it has asked in vain, again and again, since its last other call.
  const std::vector<wire::Signature>& polls() const { return polls_; }

 private:
  struct Slot {
    wire::WordsOf<wire::Signature> words{};
    bool checked = false;
  };

  struct Status {
    std::optional<int32_t> source;
    std::optional<int32_t> tag;
    std::optional<int64_t> bytes;
  };

  // Those that return a bool say whether they took the record. If not, they have changed nothing.

  bool take(const Record& record);
  bool take_entry(const Record& record);
  void change(const Record& record);
  /// Nothing while it names something that has not been declared.
  std::optional<wire::Signature> signature_in(const Record& record);
  void open(Operation& operation, const wire::Signature& call);
  bool enter(const Record& record);
  bool leave(const Record& record);
  bool end(const Record& record);
  bool want(const Record& record);
  bool poll(const Record& record);

  void advance(uint64_t passed);
  void begin(Call& call, const Moment& moment);
  void apply_status(Operation& operation);
  void post(Operation&& operation, const Moment& moment);
  void announce(Request& request, const Moment& moment);

  ImportContext& context_;
  RankFile& file_;
  RankFile::Thread& thread_;
  OpenRequests& requests_;
  Lane lane_;
  bool damaged_ = false;
  bool has_exited_ = false;

  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << wire::slot_bits);
  int64_t time_ = 0;    ///< What the next record counts from.
  int64_t latest_ = 0;  ///< Also of user events.
  uint64_t next_turn_ = 0;
  std::vector<Call> calls_;
  std::vector<wire::Signature> polls_;
  wire::SiteId wanting_site_{};
  wire::Turn last_wanted_ = 0;
  Moment left_{};  ///< The end of the call that was left last.
  wire::SiteId left_site_{};
  ProbedMessages probed_;

  // For the next record that needs it.
  Status status_;
  uint32_t overlap_ = 0;
  std::vector<wire::Share> shares_;
};

}  // namespace clew::recording
