#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <vector>

#include "ensign/report.hpp"
#include "ensign/test_setup.hpp"

namespace ensign {

/// docs/calibrate.md explains each setting.
struct CalibrateOptions {
  std::vector<std::filesystem::path> references;  // one, or one per output time from the earliest on
  FeatureSetup features;                          // what is left empty follows the reference
  RuleSetup rule;                                 // its alpha, pcs, sigma and seed
  std::size_t runs = 3;
  std::optional<std::size_t> members;  // by default all but the runs
  std::optional<std::size_t> draws;    // by default as many as take a few seconds
};

/// Measures the rules on the references' own members, and gives advice. Throws Error on bad input.
ENSIGN_API Report calibrate(const CalibrateOptions& options);

}  // namespace ensign
