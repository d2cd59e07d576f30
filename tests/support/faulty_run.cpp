#include "tests/support/faulty_run.hpp"

#include <fmt/format.h>

#include <deque>
#include <random>

#include "store/trace/notes.hpp"
#include "tests/support/notation.hpp"

namespace clew::test {
namespace {

/// It writes events in one order of time, so that there is no causal cycle.
class FaultyProgram {
 public:
  FaultyProgram(unsigned seed, int ranks) : dice_(seed), ranks_(ranks), timed_(seed % 2 == 0), texts_(ranks + streams) {
    notes_.value_names["datatype"] = {{0, "MPI_INT"}, {1, "MPI_DOUBLE"}, {2, "MPI_BYTE"}};
    for (int stream = 0; stream < streams; ++stream) notes_.process_names[ranks + stream] = "GPU 0 stream 1";
  }

  /// In a regular run, all ranks but one make the same calls.
  Trace run(int steps, bool is_regular) {
    for (int step = 0; step < steps; ++step) {
      if (is_regular) {
        collective("barrier", false);
      } else {
        take_step();
      }
    }
    if (is_regular) add(below(ranks_), "U_extra");
    while (!flying_.empty()) deliver();
    const bool complete = !one_in(3);
    if (!complete) cut_short();
    TraceData data = trace_of(texts_).data();
    for (int stream = 0; stream < streams; ++stream) data.processes[ranks_ + stream].rank = stream / 2;
    data.complete = complete;
    data.notes = std::make_shared<Notes>(notes_);
    return Trace(std::move(data));
  }

 private:
  static constexpr int streams = 4;

  struct Message {
    int id, to, tag;
  };

  int below(int limit) { return static_cast<int>(dice_() % limit); }
  bool one_in(int cases) { return below(cases) == 0; }
  const char* any_of(std::initializer_list<const char*> words) { return words.begin()[dice_() % words.size()]; }
  int mostly(int usual, int unusual) { return one_in(4 * ranks_) ? unusual : usual; }

  void add(int pid, const std::string& event) {
    texts_[pid] += event + field("site", below(2));
    if (timed_) texts_[pid] += field("time", now_ += below(3));
    if (timed_ && !one_in(4)) texts_[pid] += field("duration", below(20));
    texts_[pid] += ' ';
  }

  static std::string field(const char* name, int value) { return fmt::format(",{}={}", name, value); }

  std::string buffer() {
    std::string fields = field("buf", 8 + 4 * below(6));
    fields += field("bytes", mostly(8, 16));
    return fields + field("datatype", one_in(12) ? below(3) : 0);
  }

  void take_step() {
    const int choice = below(16 + ranks_);
    if (choice == 0) {
      collective(any_of({"allreduce", "alltoallv", "bcast", "reduce"}), true);
    } else if (choice == 1) {
      add(below(ranks_), fmt::format("U,window=0,op={}", any_of({"put", "win_fence", "win_free"})));
    } else if (choice == 2) {
      const char* const call = any_of({"W,op=send", "R,op=recv"});
      const int pid = below(ranks_);
      add(pid, fmt::format("{},comm=0,tag={},peer={}", call, call[0] == 'W' ? 0 : 1, below(ranks_)));
    } else if (choice <= 4) {
      use_gpu(below(streams));
    } else if (flying_.empty() || one_in(2)) {
      send();
    } else {
      deliver();
    }
  }

  void send() {
    const Message message{++messages_, below(ranks_), below(2)};
    const char* const op = any_of({"send", "bsend", "isend,completed_events=1", "ssend", "issend,completed_events=2"});
    const int from = below(ranks_);
    add(from, fmt::format("W_{}#{},comm=0,op={}{}", message.tag, message.id, op, buffer()));
    flying_.push_back(message);
  }

  void deliver() {
    const Message message = flying_.front();
    flying_.pop_front();
    std::string fields = one_in(2) ? ",op=recv" : ",op=irecv" + field("posted_events", below(4));
    if (one_in(3)) fields += ",any_source=1";
    add(message.to, fmt::format("R_{}#{},comm=0{}{}", message.tag, message.id, fields, buffer()));
  }

  void collective(const std::string& op, bool may_differ) {
    const int id = ++messages_;
    const int root = below(ranks_);
    const bool numbered = id % 5 != 0;
    const auto call = [&](int rank, char kind) {
      std::string event = fmt::format("{}#{},comm=0,op={}", kind, id, may_differ && one_in(40 * ranks_) ? "scan" : op);
      if (numbered) event += field("collective", collectives_);
      if (!may_differ) {
        texts_[rank] += event + ' ';
        return;
      }
      event += field("root", mostly(root, 0));
      event += field("reduction", mostly(0, 1));
      event += field("datatype", mostly(0, 1));
      add(rank, event + field("bytes", mostly(8, 4)));
    };
    const int absentee = may_differ && one_in(4) ? below(ranks_) : -1;
    for (int rank = 0; rank < ranks_; ++rank) {
      if (rank != absentee && (op != "bcast" || rank == root) && (op != "reduce" || rank != root)) call(rank, 'M');
    }
    for (int rank = 0; rank < ranks_; ++rank) {
      if (rank != absentee && (op != "bcast" || rank != root) && (op != "reduce" || rank == root)) call(rank, 'R');
    }
    collectives_ += numbered ? 1 : 0;
  }

  void use_gpu(int stream) {
    const int host = stream / 2;
    const int pid = ranks_ + stream;
    add(host, fmt::format("W#{},op=launch", ++messages_));
    add(pid, fmt::format("R#{},op=launch", messages_));
    const char* const work = any_of({"kernel", "memcpy,src=12"});
    add(pid, fmt::format("U,op={}{}", work, buffer()));
    if (one_in(2)) return;
    add(pid, fmt::format("M#{},op=event_record", ++messages_));
    add(ranks_ + (stream ^ 1), fmt::format("R#{},op=wait_event", messages_));
    if (one_in(2)) add(host, fmt::format("R#{},op=event_sync", messages_));
  }

  void cut_short() {
    for (int rank = 0; rank < ranks_; ++rank) {
      const int fate = below(8);
      OpenCall call{{rank}, OpenCall::State::Inside, "recv", "", {{"comm", 0}}};
      if (fate == 0) continue;
      if (fate == 1) {
        call.op = "barrier";
        call.attributes["collective"] = collectives_;
      } else {
        call.attributes.insert({{"receiving", 1}, {"peer", below(ranks_)}, {"tag", below(2)}, {"capacity", 8}});
      }
      if (fate == 2) {
        call.state = OpenCall::State::Posted;
        notes_.finalized_ranks.push_back(rank);
      }
      notes_.open_calls.push_back(call);
    }
    if (one_in(4)) notes_.failed_ranks.push_back(below(ranks_));
  }

  std::mt19937 dice_;
  int ranks_;
  bool timed_;
  std::vector<std::string> texts_;
  Notes notes_;
  std::deque<Message> flying_;
  int messages_ = 0;
  int collectives_ = 0;
  int now_ = 100;
};

}  // namespace

Trace faulty_run(unsigned seed, int ranks, int steps) { return FaultyProgram(seed, ranks).run(steps, seed % 10 == 9); }

}  // namespace clew::test
