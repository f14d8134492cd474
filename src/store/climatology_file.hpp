#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "data/dataset.hpp"
#include "io/netcdf_file.hpp"

namespace ensign {

/// A climatology in WeatherBench 2's layout: hour, dayofyear, level and the grid.
class ClimatologyFile {
 public:
  ClimatologyFile(const std::filesystem::path& path, const std::vector<int>& hours,
                  const std::string& history);

  /// `levels` are the values of those that will be written; none for a variable without.
  NetcdfVariable add(const Variable& variable, const std::vector<double>& levels);
  /// `day` counts from 0. Safe to call from several threads.
  static void write(const NetcdfVariable& target, bool has_levels, std::size_t hour, std::size_t day,
                    std::size_t level, std::span<const double> values);
  void close() const { file_.close(); }

 private:
  struct StoredGrid {
    std::vector<std::string> dimensions;
    std::string suffix;
  };

  NetcdfVariable add_axis(const std::string& name, const std::vector<double>& values,
                          const std::string& units);
  std::string level_dimension(const Levels& levels);
  const StoredGrid& store(const Grid& grid);

  NetcdfFile file_;
  std::vector<Levels> level_axes_;
  std::map<const Grid*, StoredGrid> grids_;
};

}  // namespace ensign
