#pragma once

#include "ensign/test_setup.hpp"
#include "features/reduce.hpp"
#include "features/reference.hpp"

// From the user's settings to the features that are read and judged.
namespace ensign {

Selection selection_for(const FeatureSetup& setup);
/// For the tolerance rule, which takes every output time unless the user names some.
Selection tolerance_selection_for(const FeatureSetup& setup);

/// The reference with only the features that the set-up asks for. Rejects one that lacks any.
Reference narrowed(Reference reference, const FeatureSetup& setup);

/// Keeps the features at the times that the words pick. Runs are still read at all of the layout's times.
Ensemble narrowed_to_times(const Ensemble& ensemble, const std::vector<std::string>& words,
                           const std::string& name);

}  // namespace ensign
