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
  /// Runs of a build that differs by rounding alone, with the seeds of the first members, in order.
  std::vector<std::string> trusted;
};

/// Writes a reference from existing output. Throws Error.
ENSIGN_API Report summarize(const SummarizeOptions& options);

}  // namespace ensign
