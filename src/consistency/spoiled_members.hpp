#pragma once

#include <string>
#include <vector>

#include "features/ensemble.hpp"

// Members that stand apart from the rest inflate a feature's sigma, and so blunt the test. A threshold in a
// model's physics does that honestly; a run that blew up or another build does not. docs/consistency.md has
// the rules.
namespace ensign {

/// Rejects members that have blown up or come from another build, and names them.
void reject_spoiled_members(const Ensemble& ensemble);
/// Only for values that no model could mean, since a stored reference has no sketches to tell the others by.
void reject_absurd_members(const Ensemble& ensemble);

/// A warning of the features that a few members blunt, or nothing.
std::vector<std::string> bluntness_notes(const Ensemble& ensemble);

}  // namespace ensign
