#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scoring/sums.hpp"

namespace ensign {

/// Each has a row in the table of metrics.cpp, in this order.
enum class Metric {
  rmse,
  bias,
  mae,
  acc,
  activity,
  truth_activity,
  crps,
  spread,
  activity_ratio,
  spread_skill,
  frequency_bias,
  ets,
  seeps,
  count
};

/// How a scorecard compares two values of a metric.
enum class Sense {
  error,       // more is worse, and a change is relative
  skill,       // less is worse, and a change is a difference
  penalty,     // more is worse, and a change is a difference
  offset,      // further from 0 is worse, and a change is a share of the control's RMSE
  ratio,       // further from its ideal is worse, and a change is a difference
  descriptive  // neither is better
};

/// "rmse", as in JSON.
std::string metric_name(Metric metric);
/// "RMSE", as in a sentence.
std::string metric_label(Metric metric);
Sense sense_of(Metric metric);
bool needs_ensemble(Metric metric);
bool needs_threshold(Metric metric);
/// RMSE, MAE, CRPS and ACC: those that a wildcard in a rule stands for.
bool is_main_metric(Metric metric);
/// For those that are not main metrics.
double default_margin(Metric metric);
/// What a forecast that is like the truth has of a ratio.
double ideal_of(const Series& series, Metric metric);

std::vector<Metric> all_metrics();
/// Those for which better and worse have a meaning, the default headline's first.
std::vector<Metric> judged_metrics();

/// A score over some starts, with what it would be were each left out in turn.
struct Estimate {
  double value = 0;
  std::vector<double> leave_one_out;
};

/// Absent where the series cannot give that metric. An ACC is NaN where a start has no anomaly.
/// `threshold` counts among the series' own. Starts weigh alike, or against stations by their observations.
std::optional<Estimate> estimate(const Series& series, Metric metric, Convention convention,
                                 std::size_t threshold = 0);
/// The estimate's value, or NaN.
double score_of(const Series& series, Metric metric, Convention convention, std::size_t threshold = 0);

enum class Baseline { persistence, climatology };

std::string baseline_name(Baseline baseline);
/// The baseline as a forecast of its own, over those of the series' starts that have it.
Series baseline_series(const Series& series, Baseline baseline);
/// The mean share of each rank; empty without an ensemble.
std::vector<double> rank_histogram(const Series& series);

}  // namespace ensign
