#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ensign/report.hpp"

namespace ensign {

struct InspectOptions {
  std::vector<std::string> paths;   // files, Zarr stores, directories, globs or URLs of one dataset
  std::filesystem::path grid_file;  // positions and areas for files that lack them
  /// Whether to read every value for the ranges: "all", "none", or "auto" for all unless there are very many.
  std::string ranges = "auto";
};

/// What ensign makes of a dataset: variables, grids, weights, levels, times, members, and what it leaves out.
ENSIGN_API Report inspect(const InspectOptions& options);

}  // namespace ensign
