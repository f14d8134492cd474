#pragma once

#include <filesystem>
#include <optional>

#include "scoring/sums.hpp"

namespace ensign {

/// Writes the sums as a file of their own.
void write_sums(const std::filesystem::path& path, const Scores& scores);
/// Adds them, as the group `scores`, to a NetCDF-4 file that is closed and not yet in its final place.
void append_sums(const std::filesystem::path& path, const Scores& scores);
/// From either kind of file. Absent where the path is anything else, or a file without sums.
std::optional<Scores> read_sums(const std::filesystem::path& path);

}  // namespace ensign
