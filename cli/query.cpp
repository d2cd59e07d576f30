#include "cli/query.hpp"

#include <fmt/format.h>

#include <cstring>

#include "cli/report/terminal.hpp"
#include "grammar/imports.hpp"
#include "matcher/engine/forecast.hpp"
#include "store/base/cpu_executor.hpp"
#include "store/file/output_file.hpp"
#include "store/formats/trace_io.hpp"

namespace clew::cli {
namespace {

sharded::GpuChoice gpus_named(const QueryArguments& arguments) {
  if (arguments.devices.size() > sharded::max_places)
    throw InputError(fmt::format("--devices takes at most {} entries", sharded::max_places));
  sharded::GpuChoice gpus;
  for (const uint64_t device : arguments.devices) {
    if (device > INT_MAX) throw InputError(fmt::format("there is no GPU {}", device));
    gpus.devices.push_back({static_cast<int>(device)});
  }
  if (arguments.gpu_memory) gpus.memory_cap = arguments.gpu_memory->bytes;
  if (gpus.memory_cap && *gpus.memory_cap < sharded::least_memory_cap)
    throw InputError(fmt::format("--gpu-memory takes {}MiB or more", sharded::least_memory_cap >> 20));
  if (!gpus.is_default() && arguments.in_batches())
    throw InputError("--devices and --gpu-memory do not go with --follow or --window");
  return gpus;
}

}  // namespace

EngineOptions engine_options(const QueryArguments& arguments) {
  EngineOptions options;
  options.gpus = gpus_named(arguments);
  const bool names_gpus = !options.gpus.is_default();
  if (names_gpus && arguments.engine == "cpu")
    throw InputError("--devices and --gpu-memory do not go with --engine cpu");
  if (arguments.leader != nullptr && (names_gpus || arguments.engine == "cuda"))
    throw InputError("ranks match on the CPU; use --engine cuda, --devices and --gpu-memory without mpirun");
  if (const auto processor = processor_named(names_gpus && arguments.engine == "auto" ? "cuda" : arguments.engine)) {
    options.choice = processor == Processor::Cpu ? EngineChoice::Cpu : EngineChoice::Cuda;
  }
  if (!arguments.devices.empty()) sharded::require_devices(options.gpus.devices);
  if (arguments.leader != nullptr) options.choice = EngineChoice::Cpu;
  if (arguments.threads == 0U) throw InputError("--threads takes a number from 1 up");
  if (arguments.budget == 0U) throw InputError("--budget takes a number from 1 up");
  if (arguments.window == 0U) throw InputError("--window takes a number from 1 up");
  if (arguments.idle && !arguments.follow) throw InputError("--idle needs --follow");
  options.budget = arguments.budget;
  if (arguments.threads) {
    CpuExecutor::bound_threads(std::min<uint64_t>(*arguments.threads, std::numeric_limits<unsigned>::max()));
  }
  return options;
}

namespace {

bool is_ordered(const Expectation& expectation) { return expectation.form == Expectation::Form::Ordered; }

Source read_source(const QueryArguments& arguments) {
  if (arguments.file.has_value() == arguments.text.has_value()) {
    throw InputError(arguments.file ? "give either a .chain file or -e TEXT, not both"
                                    : "give a .chain file, or -e TEXT");
  }
  if (arguments.file && arguments.trace.ends_with(".chain"))
    throw InputError(fmt::format("the trace comes first, and then {}", arguments.trace));
  if (arguments.text) return {"-e", *arguments.text};
  if (std::optional<Source> file = read_chain_file(*arguments.file)) return std::move(*file);
  const bool looks_like_a_chain = arguments.file->find_first_of("@ [") != std::string::npos;
  throw InputError(fmt::format("{}: {}{}", *arguments.file, std::strerror(errno),
                               looks_like_a_chain ? "; a chain on the command line follows -e" : ""));
}

}  // namespace

std::vector<Option> QueryArguments::options_around(const std::vector<Option>& own, Following following) {
  std::vector<Option> options{
      {"TRACE", trace_help, &trace, true},
      {"FILE", "A .chain file", &file},
      {"-e", "Pattern text in place of a file; a bare expression will do", &text, false, "TEXT"}};
  options.insert(options.end(), own.begin(), own.end());
  if (following == Following::OnRequest) {
    options.insert(
        options.end(),
        {{"--follow", "Read a recording or a .jsonl file while it grows, and report what is certain at once", &follow},
         {"--window", "Keep only about the last N events of each process", &window, false, "N"},
         {"--idle", "With --follow: the run is over once no event has come for S seconds", &idle, false, "S"}});
  }
  options.insert(
      options.end(),
      {{"--engine", "auto (whichever should be quicker), cpu or cuda", &engine, false, "NAME"},
       {"--devices", "Spread the trace over these GPUs, as in 0,1", &devices, false, "LIST"},
       {"--gpu-memory", "Keep at most SIZE on each GPU, as in 8GiB, and the rest on the host", &gpu_memory, false,
        "SIZE"},
       {"--threads", "Use at most N threads of the CPU", &threads, false, "N"},
       {"--budget",
        fmt::format("Steps that the search from one event may take (default: up to {})", grouped(default_budget)),
        &budget, false, "N"},
       {"--stats", "Print the engine and its times to standard error, as one line of JSON", &stats}});
  return with_read_flags(std::move(options), reading);
}

void QueryArguments::check_output(std::string_view flag, const std::string& path) const {
  std::error_code missing;
  for (const std::string& input : {trace, file.value_or("")}) {
    if (std::filesystem::equivalent(input, path, missing))
      throw InputError(fmt::format("{} would overwrite {}", flag, input));
  }
  OutputFile::check(path);
}

Query::Query(const QueryArguments& arguments, std::optional<std::string_view> wanted)
    : arguments_(arguments),
      wanted_(wanted),
      source_(with_imports(read_source(arguments))),
      script_(parse(source_, arguments.text ? SourceForm::CommandLine : SourceForm::File, wanted.value_or(""))) {
  release([&] { options_ = engine_options(arguments); });  // Waking a GPU counts as loading.
}

void Query::load() {
  ReadOptions reading = arguments_.reading;
  if (options_.choice == EngineChoice::Cpu) reading.processor = Processor::Cpu;
  use([&] { return load_trace(arguments_.trace, reading); });
  print_warnings(patterns_->warnings());
  if (engine_->name() == "cuda" && has<syntax::PChainDefinition>()) {
    fmt::print(stderr, "clew: p-chains and pt-chains are matched on the CPU, one instance after another\n");
  }
  if (team_engine_ != nullptr &&
      (has<syntax::PChainDefinition>() || std::ranges::any_of(patterns_->expectations(), is_ordered))) {
    fmt::print(stderr,
               "clew: ranks do not share the work of p-chains, pt-chains or ordered, so rank 0 does it alone\n");
  }
}

void Query::release(const std::function<void()>& work) {
  const Clock::time_point began = Clock::now();
  matches_.reset();
  engine_.reset();
  patterns_.reset();
  trace_.reset();
  work();
  loading_ += Clock::now() - began;
}

void Query::use(const std::function<Trace()>& read) {
  release([&] { trace_.emplace(read()); });
  unpacking_counted_ = trace_->unpacking_time();
  patterns_.emplace(source_, script_, *trace_);
  const Clock::duration before = loading();
  const Clock::time_point upload_began = Clock::now();
  start_engine();
  loading_ = before + (Clock::now() - upload_began);
  unpacking_counted_ = trace_->unpacking_time();
}

void Query::compile(Source source, SourceForm form) {
  syntax::Script script = parse(source, form);
  patterns_ = Patterns(source, script, *trace_);
  source_ = std::move(source);
  script_ = std::move(script);
}

Explainer Query::explainer(const Program& chain) const {
  if (team_engine_ == nullptr) return Inquiry::explainer(chain);
  return {*trace_, chain, options_, [this, &chain] { return team_engine_->opening_bits(chain); }};
}

void Query::add_warning(const Diagnostic& warning) {
  fmt::print(stderr, "{}", source_.render(warnings_.emplace_back(warning)));
}

void Query::print_warnings(std::vector<Diagnostic> warnings) {
  warnings_ = std::move(warnings);
  for (const Diagnostic& warning : warnings_) fmt::print(stderr, "{}", source_.render(warning));
  if (!trace_->data().complete) warn("the trace is incomplete, so events may be missing; 'clew info' says more");
}

std::vector<std::shared_ptr<const Program>> Query::chains_to_match() const {
  if (wanted_ && !patterns_->match(*wanted_)) {
    try {
      return {patterns_->chain(*wanted_)};
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the verb says so, if it needs the chain.
    }
  }
  std::vector<std::shared_ptr<const Program>> chains;
  for (const Expectation& expectation : patterns_->expectations()) {
    std::ranges::copy_if(expectation.chains, std::back_inserter(chains),
                         [](const auto& chain) { return chain != nullptr; });
  }
  return chains;
}

void Query::start_engine() {
  if (options_.choice == EngineChoice::Auto && !arguments_.resident && !arguments_.in_batches() &&
      !gpu_would_be_quicker(*trace_, chains_to_match(), patterns_->columns(), CpuExecutor().worker_count())) {
    options_.choice = EngineChoice::Cpu;
  }
  const auto start = [&](const EngineOptions& options) {
    engine_.reset();
    if (arguments_.leader != nullptr) {
      std::unique_ptr<ranks::TeamEngine> shared = arguments_.leader->make_engine(*trace_, options);
      team_engine_ = shared.get();
      engine_ = std::move(shared);
    } else {
      engine_ = make_engine(*trace_, options);
    }
    matches_ = std::make_unique<NamedMatches>(*engine_);
    engine_->bring(patterns_->columns());
  };
  if (!on_engine_that_fits(options_, start)) warn("the trace does not fit the GPU's memory, so the CPU engine runs");
}

Query::Clock::duration Query::loading() const {
  return trace_ ? loading_ + trace_->unpacking_time() - unpacking_counted_ : loading_;
}

void Query::print_stats() const {
  if (!arguments_.stats) return;
  using Milliseconds = std::chrono::duration<double, std::milli>;
  const std::optional<sharded::MemoryPeaks> peaks = engine_->memory_peaks();
  fmt::print(stderr, "{{\"engine\":\"{}\",\"load_ms\":{:.3f},\"match_ms\":{:.3f}{}}}\n", engine_->name(),
             Milliseconds(loading()).count(), Milliseconds(Clock::now() - began_ - loading()).count(),
             peaks ? fmt::format(R"(,"gpu_bytes":{},"spilled_bytes":{})", peaks->on_gpu, peaks->on_host) : "");
}

}  // namespace clew::cli
