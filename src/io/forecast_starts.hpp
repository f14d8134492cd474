#pragma once

#include <vector>

#include "io/file_contents.hpp"

namespace ensign {

/// Gives a start to each forecast file that has only valid times, and a note that says how.
void infer_forecast_starts(std::vector<FileContents>& files);

/// In a lagged ensemble each start has member numbers of its own. They are numbered anew from 0.
void renumber_lagged_members(std::vector<FileContents>& files);

}  // namespace ensign
