#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "consistency/reference.hpp"

namespace ensign {

/// Writes a summary in PyCECT's layout for `model`: "cam", "mpas", or empty to tell from the grid.
/// Returns the variables that PyCECT cannot use, which the file leaves out.
std::vector<std::string> write_pycect_summary(const std::filesystem::path& path, const Reference& reference,
                                              const std::string& model);

}  // namespace ensign
