#pragma once

#include <memory>

#include "io/file_contents.hpp"
#include "io/raw/input_file.hpp"

namespace ensign {

/// False where ensign was built without ecCodes.
bool reads_grib();

/// Editions 1 and 2, with a piece for each field.
FileContents open_grib(const std::shared_ptr<const InputFile>& file);

/// The surface reports (SYNOP) and the standard levels of the soundings (TEMP) in a BUFR file.
void read_bufr(const InputFile& file, ReportStore& store);

}  // namespace ensign
