#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "ensign/report.hpp"

namespace ensign {

struct PerturbOptions {
  std::filesystem::path input;
  std::filesystem::path output;
  std::int32_t seed = 0;  // from 1
  double amplitude = 0;
  std::vector<std::string> variables;
};

/// Copies a NetCDF file, with each value x of the variables replaced by x * (1 + amplitude * u), where u is
/// uniform in [-1, 1). Throws Error if a variable does not change.
ENSIGN_API Report perturb(const PerturbOptions& options);

}  // namespace ensign
