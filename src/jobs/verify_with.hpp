#pragma once

#include "ensign/verify.hpp"
#include "gate/build_runner.hpp"

namespace ensign {

/// `verify`, with a model that runs in this process. What it throws passes through, unless that is an Error.
Report verify_with(const VerifyOptions& options, const InProcessModel& model);

}  // namespace ensign
