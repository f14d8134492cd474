#pragma once

#include <cstddef>
#include <vector>

#include "consistency/reference.hpp"
#include "features/ensemble.hpp"

// Tells features that respond to the perturbation from constants and rounding noise.
namespace ensign {

struct FeatureSpread {
  double mean = 0;
  double sigma = 0;
  double range = 0;
  double sigma_floor = 0;  // the step in which storage lets the feature move
  bool responds = false;
};

/// By feature. Rejects a reference in which nothing responds.
std::vector<FeatureSpread> feature_spreads(const Reference& reference);

/// The columns that go to the statistical rules.
std::vector<std::size_t> responding_features(const std::vector<FeatureSpread>& spreads);

}  // namespace ensign
