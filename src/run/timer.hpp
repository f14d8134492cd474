#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace ensign {

/// Why a pattern cannot serve as a timer, or nothing.
std::string timer_pattern_fault(const std::string& pattern);

/// Seconds, from 12.5, 1.25D+01 or 0:00:12.5.
std::optional<double> parse_run_time(const std::string& text);

/// The run time in the pattern's group, on the last line of a log that it matches.
std::optional<double> read_timer(const std::filesystem::path& log, const std::string& pattern);

}  // namespace ensign
