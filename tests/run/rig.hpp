#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "run/runner.hpp"
#include "support/scratch.hpp"

/// Runs the build `m` of a config, in jobs that never finish. Member n has the seed 100 + n, and is reduced
/// to its output's text.
class Rig : public Scratch {
 public:
  /// `build` is the lines of [builds.m] besides output = "out*"; `more` goes before that table.
  void configure(const std::string& build, const std::string& more = "",
                 const std::string& reference = "") const;
  /// A build that runs a shell script with $1 the member, $2 the seed and $HERE this directory, and that
  /// counts its calls.
  void configure_script(const std::string& script, const std::string& build = "",
                        const std::string& more = "") const;

  static ensign::Batch batch(std::size_t members);
  std::vector<ensign::Outcome> run(const ensign::Batch& batch) const;
  std::vector<ensign::Outcome> run(std::size_t members) const { return run(batch(members)); }
  /// In a process of its own, whose status is 0 if all finished, 130 if interrupted, and otherwise 1.
  [[nodiscard]] pid_t run_apart(std::size_t members) const;

  /// How often the script has started since this was last asked.
  [[nodiscard]] std::size_t new_calls() const;
  [[nodiscard]] bool has(const std::string& name) const;
  /// Whether the process whose id a file holds has ended.
  [[nodiscard]] bool is_gone(const std::string& pid_file) const;

  bool resume = false;

 private:
  mutable std::size_t calls_seen_ = 0;
};

/// Waits for something that is due within moments, but allows for a busy machine.
bool eventually(const std::function<bool()>& holds);
/// Sends a signal, if any, and returns the exit status, or -1 for a process that was killed.
int finish(pid_t process, int signal = 0);
