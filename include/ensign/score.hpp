#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ensign/report.hpp"
#include "ensign/scoring_setup.hpp"

namespace ensign {

struct ScoreOptions {
  std::vector<std::string> forecast;  // forecasts, or files of their sums
  /// Stored sums are cut to its variables, levels, lead times and regions, where it lists any.
  ScoringSetup setup{.regions = {}};
  std::string period;               // DJF... or FROM/TO; by default every start
  std::filesystem::path save_sums;  // where to keep the partial sums
};

/// Scores forecasts against a truth. It judges nothing.
ENSIGN_API Report score(const ScoreOptions& options);

}  // namespace ensign
