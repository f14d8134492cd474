#pragma once

#include <vector>

#include "io/file_contents.hpp"

namespace ensign {

/// Gives a start to each forecast file that has only valid times, and a note that says how.
void infer_forecast_starts(std::vector<FileContents>& files);

}  // namespace ensign
