#pragma once

#include <vector>

#include "run/runner.hpp"

namespace ensign {

/// Runs the members that have no valid result yet. The work directory is locked and the build compiled.
std::vector<Outcome> run_batch(const RunSetup& setup, const Build& build, const Batch& batch,
                               const std::filesystem::path& directory, const std::string& job);

}  // namespace ensign
