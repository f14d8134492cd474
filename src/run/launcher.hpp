#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "run/recipe.hpp"
#include "run/runner.hpp"

namespace ensign {

/// Room for one more member.
struct Slot {
  std::string gpu;
  std::string ticket;  // by which a later ensign can find the job; empty if it dies with this one
};

struct Ending {
  std::size_t member = 0;
  Outcome::State state = Outcome::State::lost;
  std::string how;  // "exited with status 3"
  double seconds = 0;
  Provenance host;
};

inline Outcome::State state_of(const Exit& exit) {
  using enum Outcome::State;
  if (exit.timed_out) return timed_out;
  if (exit.status == 126 || exit.status == 127) return not_run;
  return exit.succeeded() ? finished : crashed;
}

/// Where members run. Destroying it stops those that have not ended.
class Launcher {
 public:
  virtual ~Launcher() = default;

  [[nodiscard]] virtual std::optional<Slot> free_slot() const = 0;
  /// Takes the free slot. The member starts now, or at the next `wait`.
  virtual void launch(std::size_t member, const Recipe& recipe) = 0;
  /// Waits a moment, and returns the members that have ended.
  virtual std::vector<Ending> wait() = 0;
  [[nodiscard]] virtual bool busy() const = 0;

  /// Goes on watching a job that an earlier ensign launched.
  virtual void reattach(std::size_t /*member*/, const std::string& /*ticket*/,
                        const std::filesystem::path& /*directory*/) {}
  /// Withdraws the members that are still in a queue; they end as `not_started`.
  virtual void withdraw_queued() {}
};

std::unique_ptr<Launcher> local_launcher(const RunSetup& setup, const Build& build);
/// `directory` is for the job scripts.
std::unique_ptr<Launcher> slurm_launcher(const RunSetup& setup, const Build& build,
                                         const std::filesystem::path& directory);
void cancel_slurm_job(const std::string& ticket);

}  // namespace ensign
