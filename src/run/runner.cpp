#include "run/runner.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "run/batch_run.hpp"
#include "run/gpus.hpp"
#include "run/interrupt.hpp"
#include "run/paths.hpp"
#include "run/recipe.hpp"
#include "run/record.hpp"
#include "system/files.hpp"

namespace ensign {
namespace {

namespace fs = std::filesystem;

/// The kernel drops the lock with the process, so that a killed ensign leaves none behind.
Descriptor lock_directory(const fs::path& directory) {
  const auto refuse = [&](const char* what, int error) {
    reject(directory.string(),
           fmt::format("the work directory cannot be {} ({})", what, std::generic_category().message(error)),
           "Check its permissions and free space, or set directory under [run]");
  };
  std::error_code failure;
  if (fs::create_directories(directory, failure)) write_file(directory / ".gitignore", "*\n");
  if (failure) refuse("made", failure.value());
  Descriptor lock(open((directory / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (lock.number() < 0) refuse("written", errno);
  if (flock(lock.number(), LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) refuse("locked", errno);
  std::fprintf(stderr, "Another ensign is using %s; waiting for it to finish\n", directory.c_str());
  if (TEMP_FAILURE_RETRY(flock(lock.number(), LOCK_EX)) != 0) refuse("locked", errno);
  return lock;
}

void compile(const RunSetup& setup, const Build& build) {
  const Command command = compile_command(setup, build);
  const fs::path log = setup.work_directory / safe_name(build.name) / "compile.log";
  write_file(log, "");
  std::fprintf(stderr, "%s: compiling\n", build.name.c_str());
  Process process(command, create_log(log));
  while (Process::ended({&process}).empty()) stop_if_interrupted();
  if (const Exit exit = process.wait(); !exit.succeeded()) {
    reject(fmt::format("build '{}'", build.name), "its compile step " + exit.description(),
           fmt::format("Mend it.\n$ {}\n{}\nIts log is {}", shell_words(command.arguments), tail_of(log),
                       log.string()));
  }
}

bool runs_on_other_nodes(const Build& build) {
  constexpr std::array schedulers{"srun",  "salloc", "sbatch", "qsub", "bsub",
                                  "jsrun", "aprun",  "flux",   "ssh"};
  const std::string launcher = build.prefix.empty() ? "" : fs::path(build.prefix[0]).filename();
  return build.on_slurm || std::find(schedulers.begin(), schedulers.end(), launcher) != schedulers.end();
}

}  // namespace

struct Runner::State {
  RunSetup setup;
  Descriptor lock;
  std::set<std::string> compiled;
  std::string job =
      fmt::format("{} {}", getpid(), std::chrono::system_clock::now().time_since_epoch().count());
  std::set<fs::path> batch_directories;
  bool interrupted = false;
  bool lost_a_run = false;
};

Runner::Runner(RunSetup setup) : state_(std::make_unique<State>()) {
  state_->lock = lock_directory(setup.work_directory);
  setup.work_directory = fs::canonical(setup.work_directory);
  setup.config_directory = fs::weakly_canonical(fs::current_path() / setup.config_directory);
  state_->setup = std::move(setup);
}

Runner::~Runner() = default;

std::vector<Outcome> Runner::run(const Build& build, const Batch& batch) {
  if (state_->interrupted) throw_interrupted();
  const InterruptWatch watch;
  try {
    if (!build.compile.empty() && !state_->compiled.contains(build.name)) compile(state_->setup, build);
    state_->compiled.insert(build.name);
    const fs::path directory = state_->setup.work_directory / safe_name(build.name) / safe_name(batch.name);
    state_->batch_directories.insert(directory);
    std::vector<Outcome> outcomes = run_batch(state_->setup, build, batch, directory, state_->job);
    state_->lost_a_run |= std::ranges::count(outcomes, Outcome::State::lost, &Outcome::state) > 0;
    stop_if_interrupted();
    return outcomes;
  } catch (const Interrupted&) {
    state_->interrupted = true;
    throw;
  }
}

void Runner::finish() {
  if (state_->lost_a_run) return;
  for (const fs::path& directory : state_->batch_directories) spend_records(directory);
}

std::string unmet_requirement(const Build& build) {
  if (!build.requires_cuda || runs_on_other_nodes(build) || !visible_gpus().names.empty()) return {};
  return "it needs a CUDA GPU, and " + visible_gpus().absence;
}

}  // namespace ensign
