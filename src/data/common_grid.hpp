#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "data/grid.hpp"

namespace ensign {

/// The grid on which fields from all of `grids` are compared: the coarsest, or a regular one as coarse
/// where that is a mesh, or the regular one with `spacing` degrees. Of equals, the first is taken.
/// Grids that differ must have positions.
std::shared_ptr<const Grid> common_grid(const std::vector<std::shared_ptr<const Grid>>& grids,
                                        std::optional<double> spacing);

}  // namespace ensign
