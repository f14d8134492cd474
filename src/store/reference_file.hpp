#pragma once

#include <filesystem>

#include "consistency/reference.hpp"

namespace ensign {

/// Reads an ensign reference or a PyCECT summary.
Reference read_reference(const std::filesystem::path& path);

/// The file appears whole or not at all. docs/formats.md describes it.
void write_reference(const std::filesystem::path& path, const Reference& reference);

}  // namespace ensign
