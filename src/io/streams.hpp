// A run that is written in several parts at once: tiles of one grid, nests, and output streams.
#pragma once

#include "io/file_contents.hpp"

namespace ensign {

/// The tile that a file's name gives, as in "tile5". Empty for none.
std::string tile_in_name(const std::string& path);

/// As join_files. Tiles become one grid. Where nests or streams hold the same variable, the first keeps its
/// name, and another's is called as in "temp#DOM02".
void join_parts(std::vector<FileContents> files, Dataset& dataset);

}  // namespace ensign
