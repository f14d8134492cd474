#pragma once

#include <string>

#include "ensign/report.hpp"
#include "gate/amplitude_sweep.hpp"

namespace ensign {

Report describe_sweep(const AmplitudeSweep& sweep, const std::string& build);

}  // namespace ensign
