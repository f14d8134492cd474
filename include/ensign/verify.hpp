#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ensign/report.hpp"

// The jobs that run a model from an ensign.toml. Each throws Error for a bad set-up.
namespace ensign {

struct ReferenceOptions {
  std::filesystem::path config = "ensign.toml";
  std::optional<std::size_t> members;  // in place of the config's; more than the file has grows it
  std::optional<std::string> accept;   // replaces the file, and records this reason
  bool resume = false;                 // as in VerifyOptions
};

/// Runs the perturbed ensemble and writes the reference file.
ENSIGN_API Report make_reference(const ReferenceOptions& options);

struct VerifyOptions {
  std::filesystem::path config = "ensign.toml";
  std::vector<std::string> builds;  // by default all
  bool frozen = false;              // never write the reference
  /// Takes an interrupted job's finished runs without repeating one: for a build that is not reproducible.
  bool resume = false;
};

/// Runs, tests and scores the builds, after making the reference if there is none.
ENSIGN_API Report verify(const VerifyOptions& options);

struct LadderOptions {
  std::filesystem::path config = "ensign.toml";
  std::vector<double> amplitudes;
  std::string build;
  bool resume = false;  // as in VerifyOptions
};

/// Finds the smallest amplitude at which a build is consistent. Leaves the reference file alone.
ENSIGN_API Report calibrate_amplitude(const LadderOptions& options);

}  // namespace ensign
