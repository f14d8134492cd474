#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ensign/report.hpp"

namespace ensign {

struct ClimatologyOptions {
  std::vector<std::string> series;
  std::filesystem::path output;
  std::vector<std::string> variables;  // names or patterns; by default all
  std::vector<double> levels;          // by default all
  std::vector<int> hours;              // of the day; by default all
  std::string period;                  // FROM/TO; by default the whole series
  int window_days = 61;
  std::filesystem::path grid_file;
};

/// Writes the mean by day of year and hour, smoothed with a triangular window.
ENSIGN_API Report climatology(const ClimatologyOptions& options);

}  // namespace ensign
