#pragma once

#include <string>
#include <vector>

#include "ensign/report.hpp"
#include "ensign/scoring_setup.hpp"

namespace ensign {

struct ScorecardOptions {
  std::vector<std::string> control;  // forecasts, or files of their sums
  std::vector<std::string> candidate;
  /// Stored sums are cut to its variables, levels, lead times and regions, where it lists any.
  ScoringSetup setup{.regions = {}};
  SignOffRule rule;
};

/// Judges whether the candidate forecasts as well as the control, season by season.
ENSIGN_API Report scorecard(const ScorecardOptions& options);

}  // namespace ensign
