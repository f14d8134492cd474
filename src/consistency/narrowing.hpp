#pragma once

#include <string>
#include <vector>

#include "consistency/reference.hpp"

namespace ensign {

/// The reference with only the variables and the set of features that the set-up asks for. Rejects one that
/// lacks any.
Reference narrowed(Reference reference, const FeatureSetup& setup);

/// A digest's global means, each at its variable's last time: the features that PyCECT has. Any other
/// ensemble stays as it is.
Ensemble last_means(const Ensemble& ensemble);

/// Keeps the features at the times that the words pick. Runs are still read at all the times of the fields
/// that remain.
Ensemble narrowed_to_times(const Ensemble& ensemble, const std::vector<std::string>& words,
                           const std::string& name);

}  // namespace ensign
