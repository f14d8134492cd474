#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/grid.hpp"

namespace ensign {

/// What a file says of a grid. Any list may be empty. Angles are in degrees.
struct GridParts {
  std::vector<std::size_t> shape;
  /// Whether the positions and bounds are per row and per column, and not per cell.
  bool is_separable = false;
  std::vector<double> latitudes;
  std::vector<double> longitudes;
  std::vector<double> latitude_bounds;
  std::vector<double> longitude_bounds;
  std::vector<double> areas;  // per cell, or per row of a separable grid
  std::string area_source;
  bool areas_may_be_masked = true;
};

/// The grid, with weights from areas, else bounds, else coordinates. Equal parts give the same object
/// for as long as it lives, so that many files cost the memory of one grid.
std::shared_ptr<const Grid> shared_grid(const GridParts& parts, const std::string& file);

}  // namespace ensign
