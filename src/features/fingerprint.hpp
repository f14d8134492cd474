#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "data/grid.hpp"

namespace ensign {

/// Recognises a grid again, even with its coordinates rounded to float.
struct GridFingerprint {
  std::string description;
  std::string weight_source;
  std::size_t cells = 0;  // 0 where the grid is unknown
  std::size_t rows = 0;   // 0 unless it is rectilinear
  /// Latitudes, longitudes (twice) and weights, each summed with fixed random factors.
  std::array<double, 4> projections{};

  void serialize(auto& archive) { archive(description, weight_source, cells, rows, projections); }
};

GridFingerprint fingerprint(const Grid& grid);

/// How the two differ, in words that follow "its grid", or nothing.
std::string grid_difference(const GridFingerprint& grid, const GridFingerprint& expected);

}  // namespace ensign
