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
  std::vector<std::string> rerun;  // of the control, perturbed: its noise widens the headline's margins
  std::string control_name;        // on the card; by default that of its files
  std::string candidate_name;
};

/// Judges whether the candidate forecasts as well as the control, season by season.
ENSIGN_API Report scorecard(const ScorecardOptions& options);

}  // namespace ensign
