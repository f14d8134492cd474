#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace ensign {

/// What each member's standard output and error go to, in its directory.
inline constexpr const char* member_log = "ensign.log";

/// A directory name that is safe in paths, shells and globs, and different for different names.
std::string safe_name(const std::string& name);

/// The paths that a name or glob matches, sorted. The directory's own name is no pattern.
std::vector<std::filesystem::path> find_matches(const std::filesystem::path& directory,
                                                const std::string& pattern);

/// Whether `path` is `directory` or lies in it, going by their names.
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& directory);

/// 0 for anything but a file.
std::uintmax_t size_of_file(const std::filesystem::path& path);

/// Stands for the sizes and modification times of a file, or of a directory's files but for those under
/// `skipped`. Empty where there is nothing.
std::string stamp_of(const std::filesystem::path& path, const std::filesystem::path& skipped = {});

/// The last lines of a file.
std::string tail_of(const std::filesystem::path& path);

}  // namespace ensign
