#pragma once

#include "io/file_contents.hpp"

namespace ensign {

/// Gives the variables of `dataset` the positions and areas of the grid file's grids of the same size.
/// Rejects a grid file that fits none of them, unless it is shared and they lack nothing.
void apply_grid_file(const FileContents& grid_file, bool is_shared, Dataset& dataset);

}  // namespace ensign
