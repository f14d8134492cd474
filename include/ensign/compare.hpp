#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ensign/report.hpp"

namespace ensign {

/// docs/compare.md explains each setting.
struct CompareOptions {
  std::vector<std::string> reference;
  std::vector<std::string> candidate;
  std::vector<std::string> control;  // by default every other run of the reference

  std::string test = "mann-whitney";  // or "ks" or "pop-ect"
  double alpha = 0.005;               // of the verdict
  double cell_alpha = 0.05;           // of a cell's test, or the false discovery rate within a field
  std::size_t subsamples = 100;
  std::optional<std::size_t> subsample_size;
  std::optional<std::size_t> permutations;
  std::uint64_t seed = 1;
  double z_limit = 3;
  double pass_share = 0.9;

  std::vector<std::string> times;      // by default all
  std::vector<std::string> variables;  // names or patterns; by default all
  std::vector<std::string> exclude;
  std::string mask;  // a variable of the first reference run that is positive in the cells to test, or "none"
  std::filesystem::path grid_file;

  std::filesystem::path maps;  // NetCDF; none if empty
  std::string device = "auto";
  std::string memory = "512M";  // for the fields that one process holds at a time
  std::string precision;        // of the candidate's arithmetic; by default the type it is stored in
};

/// Tests the candidate against the reference in every grid cell. Throws Error if it cannot judge.
ENSIGN_API Report compare(const CompareOptions& options);

}  // namespace ensign
