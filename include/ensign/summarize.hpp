#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ensign/report.hpp"
#include "ensign/test_setup.hpp"

namespace ensign {

struct SummarizeOptions {
  std::vector<std::string> runs;
  std::filesystem::path output;
  FeatureSetup features;
  std::string unperturbed;        // a run that the tolerance rule measures from
  std::string format = "ensign";  // or "pycect"
  std::string model;              // "cam" or "mpas", for PyCECT's layout; by default told from the grid
};

/// Writes a reference from existing output. Throws Error.
ENSIGN_API Report summarize(const SummarizeOptions& options);

}  // namespace ensign
