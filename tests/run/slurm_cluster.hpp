#pragma once

#include <memory>
#include <vector>

#include "run/process.hpp"
#include "support/scratch.hpp"

/// A real Slurm with one node of 4 CPUs, on loopback, which SLURM_CONF points to while this lives.
class SlurmCluster {
 public:
  /// Whether Slurm and munge are installed, and this is root.
  static bool is_possible();

  SlurmCluster();
  SlurmCluster(const SlurmCluster&) = delete;
  SlurmCluster& operator=(const SlurmCluster&) = delete;
  ~SlurmCluster();

  /// What a shell command prints.
  [[nodiscard]] std::string ask(const std::string& command) const { return files_.shell(command).out; }

 private:
  void start(std::vector<std::string> arguments);

  Scratch files_;
  std::vector<std::unique_ptr<ensign::Process>> daemons_;
};
