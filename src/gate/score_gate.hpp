#pragma once

#include "gate/accepted_reference.hpp"
#include "gate/build_result.hpp"
#include "gate/build_runner.hpp"

namespace ensign {

/// Runs a build's forecasts, and holds their scores to those stored with the reference.
/// Throws RunFailure, ForecastFault and Error.
void gate_scores(BuildRunner& runner, const AcceptedReference& accepted, const BuildConfig& build,
                 BuildResult& result);

}  // namespace ensign
