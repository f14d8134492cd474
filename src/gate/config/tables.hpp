#pragma once

#include "gate/config/config.hpp"
#include "gate/config/setting.hpp"

// The readers of a config's larger tables.
namespace ensign {

/// The keys that [run] sets for every build, and that a build may set for itself.
inline constexpr const char* launch_keys = "env timeout_s retries launcher prefix slurm";
void read_launch(const Setting& table, const RunSetup& setup, Build& build);

/// `defaults` holds what [run] sets.
/// A build's table, with the keys that it lacks taken from the build that it `inherits`.
Setting with_inherited_keys(const Setting& builds, Setting table);

/// Each build's parent and yardstick, and the list of `trusted` ones. The reference build must be known.
void read_lineage(const Setting& builds, const Setting& trusted, Config& config);

/// Names and patterns, and PyCECT's lists by their paths.
std::vector<std::string> read_excludes(const Setting& list);

BuildConfig read_build(const Setting& table, const RunSetup& setup, const Build& defaults);

/// Reads a forecast's command and its output, for a build or for the truth.
void read_forecast(const Setting& command, const Setting& output, const RunSetup& setup, Build& build);

ScoringConfig read_scoring(const Setting& table, const RunSetup& setup, const Build& defaults);

}  // namespace ensign
