// What a plan needs for the scores of events and for SEEPS.
#pragma once

#include "scoring/selection.hpp"
#include "scoring/time_matching.hpp"

namespace ensign {

/// Sets the field's thresholds and what SEEPS needs of the climatology. Returns the indices of the `choices`
/// used.
std::vector<std::size_t> plan_rain(ScoredVariable& field, const MatchedField& match,
                                   const std::vector<ThresholdChoice>& choices,
                                   std::vector<std::string>& notes);

/// SEEPS's climate for a task, from the truth itself: all of it, or of one longer than two years the year of
/// the valid time. So it doesn't depend on which forecasts are scored. Null where the truth is too short.
const RainClimate* climate_from_truth(const ScoredVariable& field, const TimeMatcher& matcher,
                                      const TimeMatcher::Match& match, PlanCache& cache);

}  // namespace ensign
