#pragma once

#include <functional>

#include "matcher/engine/results.hpp"
#include "matcher/program/expectation.hpp"
#include "store/sharded/gpu_choice.hpp"

namespace clew {

/// The steps that the search from one event may take.
inline constexpr uint64_t default_budget = 200'000'000;

enum class EngineChoice : uint8_t { Auto, Cpu, Cuda };

struct EngineOptions {
  EngineChoice choice = EngineChoice::Auto;
  unsigned threads = 0;                 ///< Of the CPU engine; 0 for every core.
  std::optional<uint64_t> budget = {};  ///< Without one, the engine chooses up to `default_budget`.
  bool sweep = true;     ///< False leaves all the work to the backtracker, so that tests can compare them.
  bool lockstep = true;  ///< False has a CPU take the GPU's way after the sweep, for the same reason.
  sharded::GpuChoice gpus = {};
};

/// The events that a question is about, and those of them that are at fault.
struct Census {
  uint64_t checked = 0;
  Sample faults;
};

/// What must be final for a match on a growing trace to count.
enum class Certainty : uint8_t { ThatItMatches, OfItsEvents };

/// Of the events asked about; the others are certain to start no match.
struct Outlook {
  Bitmap matched;
  Bitmap undecided;
};

using TakeMatches = std::function<void(const MatchBatch&)>;

/// Answers questions about one trace, on one processor. A search that passes its budget throws LimitError.
class Engine {
 public:
  virtual ~Engine() = default;

  /// "cpu" or "cuda"
  virtual std::string_view name() const = 0;
  virtual const EngineOptions& options() const = 0;
  /// Nothing but on a GPU.
  virtual std::optional<sharded::MemoryPeaks> memory_peaks() const { return std::nullopt; }

  /// Unpacks these columns now, and not when a chain first reads them.
  virtual void bring(const std::vector<ColumnId>& columns) = 0;

  virtual uint64_t count(const Program& chain) = 0;
  /// The events that start a match.
  virtual Sample starts(const Program& chain) = 0;
  /// How many of those each class has.
  virtual std::vector<uint64_t> starts_by_class(const Program& chain) = 0;
  /// Hands over the first `limit` matches, in order.
  virtual void list(const Program& chain, uint64_t limit, const TakeMatches& take) = 0;

  /// The events that fit `subject`; at fault are those that start no match.
  virtual Census not_starting(const Program& chain, AtomTest subject) = 0;
  /// The events that fit `subject`; at fault are those that are in no match.
  virtual Census not_covered(const Program& chain, AtomTest subject) = 0;
  /// The events that open or close; at fault are those left open, and those with nothing to close.
  virtual Census unpaired(const Pairing& pairing) = 0;

  // These take and give bitmaps on the host, with a bit for each event.

  virtual Bitmap start_bits(const Program& chain) = 0;
  /// Unlike the others, it allows for what may still come to the snapshot of a growing trace, and what has left it.
  virtual Outlook foresee(const Program& chain, const Bitmap& among, Certainty certainty) = 0;
  /// Each of `starts` must start a match.
  virtual void list_from(const Program& chain, const Bitmap& starts, uint64_t limit, const TakeMatches& take) = 0;
  /// The events of the matches from `starts`.
  virtual Bitmap covered_from(const Program& chain, const Bitmap& starts) = 0;
};

/// Throws MachineError if CUDA is chosen and there is no usable GPU.
void require_engine(EngineChoice choice);

/// The trace must outlive the engine. Throws what `require_engine` does.
std::unique_ptr<Engine> make_engine(const Trace& trace, const EngineOptions& options);

/// Calls `start`, which makes an engine and brings columns. If the choice is Auto and they do not fit the GPU, it
/// changes the choice to Cpu, calls `start` again and returns false.
bool on_engine_that_fits(EngineOptions& options, const std::function<void(const EngineOptions&)>& start);

}  // namespace clew
