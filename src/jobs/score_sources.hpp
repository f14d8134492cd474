#pragma once

#include <string>
#include <vector>

#include "compute/comm.hpp"
#include "ensign/scoring_setup.hpp"
#include "scoring/sums.hpp"

namespace ensign {

/// The scores of each set of paths: merged from stored sums, or computed from forecasts. An empty list of
/// regions or convention means the stored ones, and for forecasts the defaults. With `runs_apart`, paths that
/// all hold the same starts are a set's replicates.
std::vector<Scores> obtain_scores(const std::vector<std::vector<std::string>>& sets, ScoringSetup setup,
                                  const Comm& comm, bool runs_apart = false);

/// Every path that obtain_scores reads.
std::vector<std::string> scoring_inputs(const std::vector<std::vector<std::string>>& sets,
                                        const ScoringSetup& setup);

}  // namespace ensign
