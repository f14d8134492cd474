#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ensign/scoring_setup.hpp"
#include "scoring/climatology_times.hpp"
#include "scoring/fields.hpp"
#include "scoring/forecast_times.hpp"
#include "scoring/scoring_grid.hpp"
#include "scoring/sums.hpp"

// Everything that is decided before a field is read.
namespace ensign {

struct ForecastFiles {
  Dataset dataset;
  std::size_t set = 0;            // control, candidate...
  std::optional<DateTime> start;  // where it is known beforehand
};

struct ScoringInputs {
  std::vector<ForecastFiles> forecasts;
  std::size_t sets = 1;
  bool complete = false;  // each forecast must hold every field and lead time that another does
  /// The forecasts are a few fields of a campaign, in the truth's units unless labelled. They need not hold
  /// all that the set-up asks for, and the truth need not cover them.
  bool in_parts = false;
  Dataset truth;
  std::optional<Dataset> climatology;
  RegionMasks masks;
};

/// One field of the truth, with what it is scored on.
struct ScoredVariable {
  Series series;  // with no lead time, region or starts
  FieldSource truth;
  std::optional<FieldSource> climatology;
  const ScoringGrid* grid = nullptr;
};

/// One field of one forecast at one lead time.
struct ScoreTask {
  std::size_t set = 0;
  std::size_t field = 0;
  const FieldSource* forecast = nullptr;
  ForecastStep step;
  std::size_t truth_time = 0;
  std::size_t climatology_time = 0;
  std::optional<std::size_t> persistence_time;
};

/// What was guessed, converted or left out for one set of forecasts.
struct SetRecord {
  std::vector<std::string> notes;
  std::set<DateTime> missing_valid_times;
  std::set<std::pair<DateTime, Duration>> unverified;  // the starts and lead times that lead to those
  std::size_t absent_fields = 0;

  void add(const SetRecord& more);
  void lacks_truth(const ForecastStep& step) {
    missing_valid_times.insert(step.valid);
    unverified.emplace(step.start, step.lead);
  }
};

/// What is costly to work out, and holds for every plan with the same truth and set-up.
struct PlanCache {
  std::map<std::vector<const Grid*>, ScoringGrid> grids;
  std::map<const TimeStep*, TruthTimes> truth_times;  // variables share their time axes
  std::map<const Variable*, ClimatologyTimes> climatology_times;
  std::vector<std::string> notes;
};

/// It points into its inputs and the cache.
struct ScorePlan {
  std::deque<FieldSource> forecasts;
  std::deque<ScoredVariable> fields;
  std::vector<ScoreTask> tasks;  // in the order in which they are best read
  std::vector<SetRecord> records;
  std::string climatology_kind;
};

ScorePlan plan_scores(const ScoringInputs& inputs, const ScoringSetup& setup, PlanCache& cache);

}  // namespace ensign
