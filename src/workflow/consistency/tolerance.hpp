#pragma once

#include <vector>

#include "features/reference.hpp"
#include "workflow/consistency/judgement.hpp"

// The one-run gate of MeteoSwiss's probtest.
namespace ensign {

/// Starts a baseline from the unperturbed run's FeatureSet::tolerance. Rejects a faulty run.
ToleranceBaseline tolerance_baseline(const Reduction& unperturbed);
/// Widens the baseline to take in a perturbed member.
void add_tolerance_member(ToleranceBaseline& baseline, const Reduction& member);

/// Rejects a reference without a baseline.
const ToleranceBaseline& tolerance_of(const Reference& reference);

/// Each run, in the baseline's layout, must lie within every tolerance.
Judgement judge_by_tolerance(const Reference& reference, const std::vector<Run>& runs);

}  // namespace ensign
