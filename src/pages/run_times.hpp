#pragma once

#include <vector>

#include "report/content.hpp"
#include "speed/run_times.hpp"

namespace ensign {

/// A table of run times and speed-ups, with each gate's reason. `reference` names what they are set against.
Section describe_run_times(const std::vector<RunTimes>& builds, const BuildTimes& reference);

/// One for each gate.
std::vector<Check> run_time_checks(const RunTimes& times);

Json run_times_json(const RunTimes& times);

}  // namespace ensign
