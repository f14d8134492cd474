#pragma once

#include <optional>
#include <string>
#include <vector>

#include "features/ensemble.hpp"
#include "features/runs.hpp"
#include "features/variable_filter.hpp"

namespace ensign {

struct Selection {
  FeatureSet set = FeatureSet::means;
  VariableFilter filter;
  std::vector<std::string> times;  // in the user's words
  /// Takes the place of `times` in a run that has all of these. If the run goes on beyond them, NaN or Inf
  /// at its end is a fault too.
  std::optional<std::vector<OutputTime>> preferred_times;
  bool checksums = false;
};

/// Reads a run's fields and reduces them to features.
Reduction reduce(const RunOutput& output, const Selection& selection);

}  // namespace ensign
