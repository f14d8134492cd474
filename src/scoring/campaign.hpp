#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "compute/comm.hpp"
#include "core/time.hpp"
#include "data/dataset.hpp"
#include "ensign/error.hpp"
#include "ensign/scoring_setup.hpp"
#include "scoring/sums.hpp"

namespace ensign {

/// The forecast is to blame, not the truth or the set-up: it is unreadable, lacks a variable or a lead
/// time that was asked for, or holds NaN or Inf.
class ForecastFault : public Error {
 public:
  explicit ForecastFault(const Error& error, std::size_t of_set = 0, bool in_values = false)
      : Error(error), set(of_set), blew_up(in_values) {}

  std::size_t set;  // which of several sets of forecasts
  bool blew_up;     // its files are sound, and its values are not
};

/// Calls `work`, and turns an Error of it into a ForecastFault.
template <class Work>
auto blaming_forecast(std::size_t set, const Work& work, bool in_values = false) {
  try {
    return work();
  } catch (const ForecastFault&) {
    throw;
  } catch (const Error& error) {
    throw ForecastFault(error, set, in_values);
  }
}

/// The output of one forecast. Its times may be dates or times since the start.
struct StartedForecast {
  DateTime start;
  std::vector<std::string> paths;
};

/// Scores forecasts whose starts are known. Each must hold every variable and lead time that the set-up
/// names, or where it names none, every one that another holds. Throws ForecastFault or Error.
Scores score_campaign(const std::vector<StartedForecast>& forecasts, const ScoringSetup& setup,
                      const OpenDataset& open);

/// Scores several sets of forecast files, all on one grid. With `runs_apart`, the paths of a set that all
/// hold the same forecasts are its replicates. Throws ForecastFault or Error.
std::vector<Scores> score_files(const std::vector<std::vector<std::string>>& sets, const ScoringSetup& setup,
                                const OpenDataset& open, const Comm& comm, bool runs_apart = false);

}  // namespace ensign
