#include <algorithm>
#include <cstdlib>
#include <utility>

#include "compute/parallel.hpp"
#include "core/text.hpp"
#include "run/gpus.hpp"
#include "run/launcher.hpp"
#include "run/paths.hpp"

namespace ensign {
namespace {

/// What {gpu} can stand for. A program counts the visible devices from 0, whereas a new
/// CUDA_VISIBLE_DEVICES must name them as the present one does.
std::vector<std::string> gpu_labels(const Build& build) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  std::vector<std::string> labels = split(visible != nullptr ? visible : "", ',');
  std::erase(labels, "");
  const std::size_t found = visible_gpus().names.size();
  const std::string commands = join(build.prefix, " ") + join(build.command, " ");
  const bool narrows =
      build.env.contains("CUDA_VISIBLE_DEVICES") || matches("*CUDA_VISIBLE_DEVICES=*", commands);
  const bool keep_labels = narrows && !labels.empty();
  if (found > 0) labels.resize(found);
  for (std::size_t at = 0; at < labels.size() && !keep_labels; ++at) labels[at] = std::to_string(at);
  return labels;
}

class LocalLauncher : public Launcher {
 public:
  LocalLauncher(const RunSetup& setup, const Build& build) {
    const bool has_own_gpu = uses_placeholder(build, setup.config_directory, "gpu");
    gpus_ = gpu_labels(build);
    std::size_t jobs = build.prefix.empty() ? static_cast<std::size_t>(thread_count()) : 1;
    if (has_own_gpu && !gpus_.empty()) {
      jobs = std::min(build.jobs.value_or(setup.jobs.value_or(gpus_.size())), gpus_.size());
    } else {
      jobs = build.jobs.value_or(build.requires_cuda ? 1 : setup.jobs.value_or(jobs));
    }
    seats_.resize(jobs);
  }

  ~LocalLauncher() override {
    for (const Seat& seat : seats_) {
      if (seat.process) seat.process->stop();  // all at once, before any is waited for
    }
  }

  [[nodiscard]] std::optional<Slot> free_slot() const override {
    const std::size_t seat = free_seat();
    if (seat == seats_.size()) return {};
    return Slot{gpus_.empty() ? std::to_string(seat) : gpus_[seat % gpus_.size()]};
  }

  void launch(std::size_t member, const Recipe& recipe) override {
    const Descriptor log = create_log(recipe.command.directory / member_log);
    seats_.at(free_seat()) = {member, std::make_unique<Process>(recipe.command, log)};
  }

  std::vector<Ending> wait() override {
    std::vector<Seat*> taken;
    std::vector<const Process*> processes;
    for (Seat& seat : seats_) {
      if (!seat.process) continue;
      taken.push_back(&seat);
      processes.push_back(seat.process.get());
    }
    std::vector<Ending> endings;
    for (const std::size_t at : Process::ended(processes)) {
      const Exit exit = std::exchange(taken[at]->process, nullptr)->wait();
      endings.push_back({taken[at]->member, state_of(exit), exit.description(), exit.seconds, host_});
    }
    return endings;
  }

  [[nodiscard]] bool busy() const override {
    return std::ranges::any_of(seats_, [](const Seat& seat) { return seat.process != nullptr; });
  }

 private:
  struct Seat {
    std::size_t member = 0;
    std::unique_ptr<Process> process;
  };

  [[nodiscard]] std::size_t free_seat() const {
    std::size_t seat = 0;
    while (seat < seats_.size() && seats_[seat].process) ++seat;
    return seat;
  }

  std::vector<Seat> seats_;
  std::vector<std::string> gpus_;
  Provenance host_ = host_provenance();
};

}  // namespace

std::unique_ptr<Launcher> local_launcher(const RunSetup& setup, const Build& build) {
  return std::make_unique<LocalLauncher>(setup, build);
}

}  // namespace ensign
