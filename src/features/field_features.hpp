#pragma once

#include <vector>

#include "features/ensemble.hpp"
#include "features/level_summary.hpp"

namespace ensign {

struct MeasuredFeature {
  Feature feature;  // without its field and time
  double value = 0;
};

/// The features of one variable at one time, from the summaries of its levels.
std::vector<MeasuredFeature> field_features(const Variable& variable, const std::vector<LevelSummary>& levels,
                                            const GridWeights& grid, FeatureSet set);

}  // namespace ensign
