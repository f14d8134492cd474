#pragma once

#include "io/file_contents.hpp"

namespace ensign {

/// Gives the variables of `dataset` the positions and areas of the grid file's grids of the same size.
/// Rejects a grid file that fits none of them.
void apply_grid_file(const FileContents& grid_file, Dataset& dataset);

}  // namespace ensign
