#pragma once

#include "workflow/gate/accepted.hpp"
#include "workflow/gate/build_result.hpp"
#include "workflow/gate/workbench.hpp"

namespace ensign {

/// Runs a build's forecasts, and holds their scores to those stored with the reference.
/// Throws RunFailure, ForecastFault and Error.
void gate_scores(Workbench& bench, const Accepted& accepted, const Build& build, BuildResult& result);

}  // namespace ensign
