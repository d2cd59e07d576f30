#include "cli/ranks.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "cli/error_report.hpp"
#include "cli/libraries.hpp"
#include "matcher/diagnose/diagnose.hpp"
#include "matcher/ranks/job.hpp"
#include "store/base/cpu_executor.hpp"
#include "store/formats/trace_io.hpp"

namespace clew::cli {
namespace {

/// What Open MPI's launcher sets, and that of MPICH or Slurm.
constexpr std::array size_variables{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"};

std::optional<int> launched_ranks() {
  for (const char* name : size_variables) {
    if (const char* const size = std::getenv(name)) return std::atoi(size);
  }
  return std::nullopt;
}

std::string whole_file(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Whether the launcher has started something else, which has started this program.
bool is_in_a_script() {
  const std::string environment = '\0' + whole_file(fmt::format("/proc/{}/environ", getppid()));
  return std::ranges::any_of(size_variables, [&](const char* name) {
    return environment.find('\0' + std::string(name) + '=') != std::string::npos;
  });
}

std::unique_ptr<ranks::Job> join_job() {
  // MPI waits for ever for a rank that never starts it, and aborts one that starts it twice.
  if (is_in_a_script()) {
    fmt::print(stderr, "clew: joining the other ranks; add --alone unless each runs this as its only MPI program\n");
  }
  const std::filesystem::path library = own_library("libclew_job.so");
  auto* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_GLOBAL);
  const auto join = reinterpret_cast<decltype(&clew_join_job)>(handle ? dlsym(handle, "clew_join_job") : nullptr);
  if (join == nullptr) throw MachineError(fmt::format("cannot start MPI: {}", dlerror()));
  return std::unique_ptr<ranks::Job>(join());
}

bool all_have_the_same_command(ranks::Job& job) {
  std::string words = whole_file("/proc/self/cmdline");
  words.erase(0, words.find('\0'));
  const ranks::Parcel own = ranks::Parcel().put_list(words);
  return std::ranges::all_of(job.tell_all(own),
                             [&](const ranks::Parcel& other) { return other.bytes() == own.bytes(); });
}

/// Builds that differ would misread each other's parcels.
void require_one_build(ranks::Job& job) {
  const std::string own = wide_build ? CLEW_VERSION ", wide" : CLEW_VERSION;
  const ranks::Parcels all = job.tell_all(ranks::Parcel().put_list(own));
  const auto other =
      std::ranges::find_if(all, [&](const ranks::Parcel& next) { return next.bytes() != all.front().bytes(); });
  if (other == all.end()) return;
  throw InputError(fmt::format(
      "rank {} runs another build of clew than rank 0; all must have the same version and width", other - all.begin()));
}

/// Null if this program works alone.
std::unique_ptr<ranks::Job> job_of(const QueryArguments& arguments) {
  const std::optional<int> size = launched_ranks();
  if (arguments.alone || size.value_or(1) <= 1) return nullptr;
  std::unique_ptr<ranks::Job> job = join_job();
  if (!all_have_the_same_command(*job)) return nullptr;
  require_one_build(*job);
  return job;
}

int serve(ranks::Job& job, const QueryArguments& arguments) try {
  ranks::serve(job, [&] { return load_trace(arguments.trace, arguments.reading); }, diagnose::take_part);
  return Done;
} catch (const std::exception&) {
  job.abort(report_exception(fmt::format("clew, rank {}", job.rank().value)));
  return GaveUp;
}

int lead(ranks::Job& job, QueryArguments& arguments, const std::function<int()>& verb) {
  ranks::Leader leader(job);
  arguments.leader = &leader;
  int status = Done;
  try {
    status = verb();
  } catch (const std::exception&) {
    status = report_exception();
  }
  arguments.leader = nullptr;
  std::fflush(stdout);
  if (!leader.dismiss()) job.abort(std::max<int>(status, BadInput));
  return status;
}

/// For work that ranks do not share.
int alone_on_first_rank(const ranks::Job& job, std::string_view what, const std::function<int()>& verb) {
  if (!job.leads()) return Done;
  fmt::print(stderr, "clew: ranks do not share the work of {}, so rank 0 does it alone\n", what);
  return verb();
}

}  // namespace

int run_on_ranks(QueryArguments& arguments, const std::function<int()>& verb) {
  const std::unique_ptr<ranks::Job> job = job_of(arguments);
  if (!job) return verb();
  if (arguments.in_batches()) return alone_on_first_rank(*job, "--follow and --window", verb);
  std::error_code missing;
  if (job->sum(std::filesystem::is_other(arguments.trace, missing) ? 1 : 0) != 0)
    return alone_on_first_rank(*job, "reading a pipe", verb);
  const uint64_t fair_threads = std::max(1U, std::thread::hardware_concurrency() / job->ranks_here());
  CpuExecutor::bound_threads(std::clamp<uint64_t>(arguments.threads.value_or(fair_threads), 1, UINT_MAX));
  arguments.reading.directory_only = true;  // Each rank checks its own share.
  arguments.reading.processor = Processor::Cpu;
  if (job->leads()) return lead(*job, arguments, verb);
  arguments.reading.verify = false;
  return serve(*job, arguments);
}

void drop_colours_under_launcher() {
  if (launched_ranks()) setenv("NO_COLOR", "1", 1);
}

Option alone_option(QueryArguments& arguments) {
  return {"--alone", "Under mpirun, work without the other ranks", &arguments.alone};
}

}  // namespace clew::cli
