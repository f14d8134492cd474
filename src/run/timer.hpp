#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace ensign {

/// Why a pattern cannot serve as a timer, or nothing.
std::string timer_pattern_fault(const std::string& pattern);

/// The run time in the pattern's group, on the last line of a log that it matches. Where the group holds only
/// part of a time, as `([0-9.]+)` does of 1.25E+04, 1:23:45 or 3m20s, the whole is read. Rejects a number
/// with a comma.
std::optional<double> read_timer(const std::filesystem::path& log, const std::string& pattern);

}  // namespace ensign
