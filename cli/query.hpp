// What the verbs that match begin with: a trace, patterns compiled for it, and an engine.
#pragma once

#include <chrono>

#include "cli/read_flags.hpp"
#include "cli/report/inquiry.hpp"
#include "matcher/follow/backlog.hpp"
#include "matcher/ranks/team_engine.hpp"

namespace clew::cli {

enum class Following : uint8_t { Never, OnRequest };

struct QueryArguments {
  std::string trace;
  ReadOptions reading;
  std::optional<std::string> file;
  std::optional<std::string> text;
  std::string engine = "auto";
  std::vector<uint64_t> devices;
  std::optional<ByteCount> gpu_memory;
  std::optional<uint64_t> threads;
  std::optional<uint64_t> budget;
  bool stats = false;
  bool follow = false;
  std::optional<uint64_t> window;
  std::optional<double> idle;
  bool alone = false;
  bool resident = false;            ///< Many questions will come, so a GPU is always worth waking.
  ranks::Leader* leader = nullptr;  ///< Where other ranks serve this one.

  /// These options, with a verb's own in the middle.
  std::vector<Option> options_around(const std::vector<Option>& own, Following following = Following::OnRequest);
  /// Throws unless `path` can be written, and is none of the inputs.
  void check_output(std::string_view flag, const std::string& path) const;
  bool in_batches() const { return follow || window; }
};

/// Checks the flags, and bounds the CPU's threads.
EngineOptions engine_options(const QueryArguments& arguments);

class Query final : public Inquiry {
 public:
  /// Refuses what can be refused without the trace, which can take long to load. A verb that matches one
  /// chain gives its name as `wanted`, which may be empty.
  explicit Query(const QueryArguments& arguments, std::optional<std::string_view> wanted = {});

  /// Loads the whole trace, and prints the warnings.
  void load();
  /// Takes the trace that `read` gives in place of the one before. Its time counts as loading.
  void use(const std::function<Trace()>& read);
  /// Takes other patterns for the same trace, engine and named matches. Those before stay if these are refused.
  void compile(Source source, SourceForm form);
  /// Frees the trace, and counts the time of `work` as loading.
  void release(const std::function<void()>& work);

  const QueryArguments& arguments() const { return arguments_; }
  const syntax::Script& script() const { return script_; }
  template <class Item>
  bool has() const {
    return std::ranges::any_of(script_.items,
                               [](const syntax::Item& item) { return std::holds_alternative<Item>(item); });
  }
  const Source& source() const override { return source_; }
  const Trace& trace() const override { return *trace_; }
  const Patterns& patterns() const override { return *patterns_; }
  const EngineOptions& options() const { return options_; }
  NamedMatches& matches() const override { return *matches_; }
  Explainer explainer(const Program& chain) const override;
  Round round() const { return {*trace_, *patterns_, *engine_}; }

  /// Those that were printed.
  const std::vector<Diagnostic>& warnings() const { return warnings_; }
  void add_warning(const Diagnostic& warning);
  void print_warnings(std::vector<Diagnostic> warnings);

  /// Prints the line of `--stats`, if it was asked for.
  void print_stats() const;

 private:
  using Clock = std::chrono::steady_clock;

  /// Those that the verb will give to the engine.
  std::vector<std::shared_ptr<const Program>> chains_to_match() const;
  void start_engine();
  /// With the columns that the trace has unpacked since it was read.
  Clock::duration loading() const;

  const QueryArguments& arguments_;
  Clock::time_point began_ = Clock::now();
  Clock::duration loading_{};
  Clock::duration unpacking_counted_{};
  std::optional<std::string> wanted_;
  EngineOptions options_;
  Source source_;
  syntax::Script script_;
  std::optional<Trace> trace_;
  std::optional<Patterns> patterns_;
  std::unique_ptr<Engine> engine_;
  ranks::TeamEngine* team_engine_ = nullptr;  ///< `engine_`, if it is one.
  std::unique_ptr<NamedMatches> matches_;
  std::vector<Diagnostic> warnings_;
};

}  // namespace clew::cli
