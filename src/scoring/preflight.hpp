#pragma once

#include <vector>

#include "data/dataset.hpp"
#include "ensign/scoring_setup.hpp"

namespace ensign {

/// Rejects a campaign that its truth could not serve, before any forecast is run: a variable, level, region
/// or valid time that it lacks, a climatology without them, or a pattern of the rule that could fit no score.
void check_campaign(const ScoringSetup& setup, const SignOffRule& rule, const std::vector<DateTime>& starts,
                    const OpenDataset& open);

}  // namespace ensign
