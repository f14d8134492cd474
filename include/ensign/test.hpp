#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "ensign/report.hpp"
#include "ensign/test_setup.hpp"

namespace ensign {

struct TestOptions {
  std::filesystem::path reference;  // ensign's, or a PyCECT summary
  std::vector<std::string> runs;    // model output, or PyCECT results files
  std::vector<std::string> yardstick;
  FeatureSetup features;  // what is left empty follows the reference
  RuleSetup rule;
  std::string precision;  // of the runs' arithmetic; by default the type they are stored in
  std::string subsets;    // a count or "all"; empty to test the runs together
  std::size_t subset_size = 3;
  bool twins = false;     // the runs have the seeds of the first members, in order
  bool dithered = false;  // those twins come from a first port that dithers its casts
};

/// Tests whether the runs come from the same model as the reference. Throws Error if it cannot judge.
ENSIGN_API Report test(const TestOptions& options);

}  // namespace ensign
