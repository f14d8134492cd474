#pragma once

#include <cstddef>
#include <vector>

#include "data/cell_edges.hpp"
#include "data/grid.hpp"

namespace ensign {

inline constexpr std::size_t no_cell = -1;

/// A raster small enough to embed in a report, and the cell nearest to each pixel.
struct GridSample {
  Extent extent;
  std::size_t columns = 0;
  std::vector<std::size_t> cells;  // row by row from the north-west corner; `no_cell` where none is near
};

/// The grid must have positions.
GridSample sample_for_map(const Grid& grid);

}  // namespace ensign
