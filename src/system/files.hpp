#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include "core/atomic_file.hpp"

namespace ensign {

/// A text file as UTF-8 with \n line ends, whatever byte-order mark and line ends it was saved with.
std::string read_text(const std::filesystem::path& path);
/// The same, a piece at a time, for as long as `take` returns true.
void stream_text(const std::filesystem::path& path, const std::function<bool(std::string_view)>& take);

/// Of a file, as `xxhsum -H3` gives it; of a directory, over its files' names and contents.
std::uint64_t checksum_path(const std::filesystem::path& path);

/// Rejects an output path that names an input, before either is touched.
void protect_input(const std::filesystem::path& input, const std::filesystem::path& output);

}  // namespace ensign
