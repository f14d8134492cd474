#pragma once

#include "io/file_contents.hpp"

namespace ensign {

/// Rejects a grid file that would place the cells of a file which names another grid as its own.
void check_grid_identity(const FileContents& grid_file, const FileContents& file);

/// Gives the variables of `dataset` the positions and areas of the grid file's grids of the same size.
/// Rejects a grid file that fits none of them, unless it is shared and they lack nothing.
void apply_grid_file(const FileContents& grid_file, bool is_shared, Dataset& dataset);

}  // namespace ensign
