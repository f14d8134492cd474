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
};

/// Runs the perturbed ensemble and writes the reference file.
Report make_reference(const ReferenceOptions& options);

struct VerifyOptions {
  std::filesystem::path config = "ensign.toml";
  std::vector<std::string> builds;  // by default all
  bool frozen = false;              // never write the reference
};

/// Runs, tests and scores the builds, after making the reference if there is none.
Report verify(const VerifyOptions& options);

struct LadderOptions {
  std::filesystem::path config = "ensign.toml";
  std::vector<double> amplitudes;
  std::string build;
};

/// Finds the smallest amplitude at which a build is consistent. Leaves the reference file alone.
Report calibrate_amplitude(const LadderOptions& options);

}  // namespace ensign
