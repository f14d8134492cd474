#pragma once

#include <vector>

#include "io/file_contents.hpp"

namespace ensign {

/// Two files hold one variable on different grids at the same time, as two output streams do.
class OtherGrid : public Error {
 public:
  using Error::Error;
};

/// One variable for each name and kind of level, over all the files' times, levels and members.
/// Rejects a field that is given twice, and pieces that differ in grid, units or calendar.
void join_files(std::vector<FileContents> files, Dataset& dataset);

}  // namespace ensign
