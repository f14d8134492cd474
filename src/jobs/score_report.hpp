#pragma once

#include <string>
#include <vector>
#include "ensign/report.hpp"
#include "scoring/sums.hpp"

namespace ensign {

/// What `score` reports of a set of sums. `inputs` are the paths that were read.
Report scores_report(const Scores& scores, const std::vector<std::string>& inputs);

}  // namespace ensign
