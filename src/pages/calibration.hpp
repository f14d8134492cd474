#pragma once

#include <string>
#include <vector>

#include "consistency/calibration.hpp"

namespace ensign {

/// The last calibration, of the latest output time, is the one that members and limits are advised for.
std::vector<std::string> calibration_advice(const std::vector<Calibration>& calibrations, double alpha);

Report describe_calibrations(const std::vector<Calibration>& calibrations, double alpha);

}  // namespace ensign
