#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/time.hpp"
#include "ensign/error.hpp"
#include "ensign/scoring_setup.hpp"
#include "scoring/sums.hpp"

namespace ensign {

/// The forecast is to blame, not the truth or the set-up: it is unreadable, lacks a variable or a lead
/// time that was asked for, or holds NaN or Inf.
class ForecastFault : public Error {
 public:
  using Error::Error;
};

/// The output of one forecast. Its times may be dates or times since the start.
struct StartedForecast {
  DateTime start;
  std::vector<std::string> paths;
};

/// Scores forecasts whose starts are known. Each must hold every variable and lead time that the set-up
/// names, or where it names none, every one that another holds. Throws ForecastFault or Error.
Scores score_campaign(const std::vector<StartedForecast>& forecasts, const ScoringSetup& setup);

/// Scores several sets of files that say when they started, all on one grid. `culprit`, where given,
/// is left at the index of the set that a ForecastFault is about.
std::vector<Scores> score_files(const std::vector<std::vector<std::string>>& sets, const ScoringSetup& setup,
                                std::size_t* culprit = nullptr);

}  // namespace ensign
