#pragma once

#include <map>
#include <string>
#include <vector>

#include "cells/findings.hpp"
#include "io/netcdf_file.hpp"

namespace ensign {

/// Each cell's results as CF NetCDF, written level by level as the tiles come.
class MapFile {
 public:
  MapFile(const Comparison& comparison, const CompareOptions& options);

  void add(const CountedTile& tile);
  /// Call it after the field's last tile.
  void end_field(const FieldFinding& finding);
  void close() const { file_.close(); }

 private:
  struct Axes {
    std::vector<std::string> dimensions;
    std::vector<std::size_t> shape;
    std::string coordinates;  // CF's attribute, for positions that are no dimension
  };

  std::string new_dimension(const std::string& stem, std::size_t length);
  void add_time_axis();
  std::string level_dimension(const Levels& levels);
  const Axes& grid_axes(const Grid& grid);
  void add_variable(const Variable& variable);
  [[nodiscard]] Hyperslab level_box(std::size_t field, std::size_t level) const;
  std::vector<float> cell_values(std::size_t map);

  const Comparison& comparison_;
  NetcdfFile file_;
  MannWhitney rank_test_;
  KolmogorovSmirnov distance_test_;
  std::map<const Grid*, Axes> grids_;
  std::map<std::pair<std::string, std::vector<double>>, std::string> levels_;
  std::vector<std::vector<NetcdfVariable>> maps_;  // by variable
  std::vector<CellResult> level_;                  // as much of a level as has come
};

}  // namespace ensign
