#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scoring/metrics.hpp"
#include "scoring/sums.hpp"

// What it takes for a candidate's sums to be set against a control's.
namespace ensign {

/// Why two sets of sums cannot be compared, or nothing: they must share truth, climatology, convention,
/// grid, starts, lead times and regions. A variable that `candidate` lacks is left to the gates.
std::string setup_difference(const Scores& control, const Scores& candidate);

/// A series of the control and the candidate's, cut to the starts that both have.
struct SeriesPair {
  Series control;
  Series candidate;
  const Series* whole_control = nullptr;
  const Series* whole_candidate = nullptr;  // null where the candidate lacks it
};

/// One pair for each series of the control.
std::vector<SeriesPair> pair_series(const Scores& control, const Scores& candidate);

/// Like setup_difference, but content with the starts and series that both have.
std::string method_difference(const Scores& control, const Scores& candidate,
                              const std::vector<SeriesPair>& pairs);

/// The first start at which the candidate was scored on other cells than the control.
std::optional<DateTime> first_other_mask(const SeriesPair& pair, bool holes_allowed);

/// The candidate's loss against the control: the logarithm of the ratio for an error, the drop for ACC.
struct Loss {
  double control = 0;
  double candidate = 0;
  Estimate estimate;  // infinite where only the candidate's score is undefined
};

/// Absent where the pair cannot give that metric.
std::optional<Loss> loss_of(const SeriesPair& pair, Metric metric, Convention convention);
/// A loss as reports give it: relative for an error, the difference for ACC.
double change_of(double loss, Metric metric);
/// "+1.20%" or "-0.0031"
std::string change_in_words(double change, Metric metric);

}  // namespace ensign
