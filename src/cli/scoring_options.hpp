#pragma once

#include "cli/command.hpp"
#include "ensign/scoring_setup.hpp"

namespace ensign::cli {

/// The options that `score` and `scorecard` share.
void declare_scoring_options(Command& command, ScoringSetup& setup);

}  // namespace ensign::cli
