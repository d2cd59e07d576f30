#include <catch2/catch.hpp>
#include <random>

#include "store/file/clew_file.hpp"
#include "store/trace/trace_builder.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/shell.hpp"

namespace clew::test {
namespace {

/// Messages on channels and by name, multicasts and loose ends, from processes that take turns at random.
Trace random_run(uint32_t seed, uint32_t steps, const BuildOptions& options) {
  std::mt19937 random(seed);
  TraceBuilder builder(options);
  const uint32_t processes = 2 + seed % 3 * 40;
  const auto any_pid = [&] { return Pid{static_cast<int64_t>(random() % processes * 7)}; };
  builder.declare_process({3}, 0);
  int64_t time = 0;
  const auto add = [&](Pid pid, Kind kind) {
    builder.add({pid, kind, builder.text(std::to_string(random() % (1 + seed % 2 * 90)))});
    builder.set(attribute::time, time += random() % 3000);
    if (random() % 3 == 0) builder.set(attribute::bytes, 8 << random() % 4);
  };
  for (uint32_t step = 0; step < steps; ++step) {
    const Pid from = any_pid();
    const Pid to = any_pid();
    const uint32_t choice = random() % 20;
    if (choice < 12) {
      const Channel channel{from, to, 0, choice % 2};
      // Two messages, whose receives complete in the other order than they were posted.
      for (const Kind kind : {Kind::Send, Kind::Send, Kind::Receive, Kind::Receive}) {
        add(kind == Kind::Send ? from : to, kind);
        builder.enqueue(channel, kind == Kind::Send ? 0 : 2 * step + random() % 2);
      }
    } else if (choice < 19) {
      const MessageId message = builder.new_message();
      add(from, Kind::Multicast);
      builder.set(attribute::peer, to.value);
      builder.join(message);
      for (uint32_t receivers = random() % 4; receivers != 0; --receivers) {
        add(any_pid(), Kind::Receive);
        builder.join(message);
      }
    } else {
      add(from, Kind::User);
      if (step > steps / 2) builder.set(builder.attribute("late"), -time * time);
    }
  }
  return std::move(builder).finish();
}

std::string file_of(const Trace& trace, Processor processor) {
  const Sandbox box;
  OutputFile file(box.path("t.clew"));
  write_clew(trace, file, processor);
  file.commit();
  return box.read("t.clew");
}

void require_one_file_from(Processor processor, uint32_t seed, uint32_t steps) {
  CAPTURE(seed, steps);
  const Trace plain = random_run(seed, steps, {Processor::Cpu});
  REQUIRE(plain.data().packed.empty());
  const std::string wanted = file_of(plain, Processor::Cpu);
  REQUIRE((file_of(plain, processor) == wanted));
  for (const uint32_t blocks : {1, 3}) {
    REQUIRE((file_of(random_run(seed, steps, {processor, blocks * uint32_t{block_rows}, blocks * 1000}), processor) ==
             wanted));
  }
}

TEST_CASE("merged runs give the file that one run gives") {
  for (uint32_t seed = 0; seed < 6; ++seed) require_one_file_from(Processor::Cpu, seed, 5'000 + 1'000 * seed);
}

TEST_CASE("the GPU writes the CPU's file, byte for byte", "[gpu]") {
  require_gpu();
  for (uint32_t seed = 0; seed < 6; ++seed) require_one_file_from(Processor::Cuda, seed, 5'000 + 9'000 * seed);
  for (const uint32_t steps : {0, 1, 20}) require_one_file_from(Processor::Cuda, 1, steps);
}

TEST_CASE("a packed trace has the plain one's values, and unpacks only what is asked for") {
  const Trace plain = random_run(1, 40'000, {Processor::Cpu});
  const Trace packed = random_run(1, 40'000, {Processor::Cpu, block_rows});
  const ColumnView& times = packed.outline().attributes[attribute::time.value];
  for (const EventNumber event : std::vector<EventNumber>{0, 4095, 4096, plain.event_count() - 1}) {
    CHECK(packed.value(column::of(attribute::time), {event}) == plain.view().recorded({event}, attribute::time));
    CHECK(packed.value(column::peers, {event}) == plain.view().peer({event}));
  }
  packed.view({column::of(attribute::bytes)});
  CHECK(times.bytes == nullptr);

  size_t differing = 0;
  for (ColumnId id{0}; id.value < plain.data().column_count(); ++id.value) {
    for (EventId event{0}; event.value < plain.event_count(); event.value += 7) {
      differing += packed.value(id, event) != plain.value(id, event) ? 1 : 0;
    }
  }
  CHECK(differing == 0);
  CHECK(times.bytes != nullptr);
}

}  // namespace
}  // namespace clew::test
