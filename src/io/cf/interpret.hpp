#pragma once

#include "io/file_contents.hpp"
#include "io/raw/raw_file.hpp"

namespace ensign {

/// Finds the fields among a file's arrays, by the CF conventions and the habits of the common models.
FileContents interpret(const RawFile& file, const OpenOptions& options = {});

}  // namespace ensign
