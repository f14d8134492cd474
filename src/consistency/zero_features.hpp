#pragma once

#include <string>
#include <vector>
#include "consistency/rounding.hpp"

namespace ensign {

/// By feature, what is added to the rounding bound of one whose field is zero in every member. Such a field
/// may be a rare event, such as cloud on a high level, and one run may well have it. So it gets the size of
/// its variable, unless more runs have it than chance allows.
std::vector<double> rare_event_bounds(const Ensemble& members, const std::vector<FeatureSpread>& spreads,
                                      const std::vector<Run>& runs, double alpha);

/// The variables that are zero in every member, on every level and at every time.
std::vector<std::string> zero_variables(const Ensemble& members);
std::string zero_variables_note(const std::vector<std::string>& variables);

}  // namespace ensign
