#pragma once

#include <filesystem>
// The file that a recorder writes. docs/formats.md describes it, and RecordedRun saves and loads it.

namespace ensign {

/// By its first bytes.
bool is_recorded_file(const std::filesystem::path& path);

/// Makes sure that the file can be written, and removes an earlier run's, which would pass for this one's if
/// the model died.
void prepare_recorded_file(const std::filesystem::path& path);

}  // namespace ensign
