#pragma once

#include <string>
#include <vector>

#include "features/ensemble.hpp"
#include "features/level_summary.hpp"

namespace ensign {

class FeatureList;

/// Which numbers are taken from each variable. The table of them is in feature_sets.cpp.
struct FeatureSet {
  std::string name;
  bool detailed = false;  // it needs more of a level than its mean
  bool weighted = true;   // by area
  bool digests = false;   // it keeps them too, and by default takes times from the whole run
  std::vector<void (*)(FeatureList&)> kinds;
};

/// The default for an empty name. Rejects an unknown one.
const FeatureSet& feature_set(const std::string& name);
/// Those that a user can choose, the default first.
std::vector<std::string> feature_set_names();
/// The set of the tolerance rule, which users get by choosing that rule.
inline constexpr const char* tolerance_features = "tolerance";

struct MeasuredFeature {
  Feature feature;  // without its field and time
  double value = 0;
};

/// The features of one variable at one time, from the summaries of its levels.
std::vector<MeasuredFeature> field_features(const Variable& variable, const std::vector<LevelSummary>& levels,
                                            const GridWeights& grid, const FeatureSet& set);

}  // namespace ensign
