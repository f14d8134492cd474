#pragma once

#include <vector>

#include "report/content.hpp"
#include "workflow/gate/accepted.hpp"
#include "workflow/gate/build_result.hpp"

namespace ensign {

struct Verification {
  Accepted accepted;
  std::vector<BuildResult> builds;  // in the config's order
  BuildTimes reference_times;
  std::vector<std::string> notes;
};

std::vector<Section> describe_verification(const Verification& verification);
std::vector<Check> verification_checks(const Verification& verification);
Json verification_json(const Verification& verification);
/// A row for each score of each build.
std::string verification_csv(const Verification& verification);

}  // namespace ensign
