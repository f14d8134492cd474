#pragma once

#include <string_view>

/// Gives the bytes to the parser that their beginning selects: a classic NetCDF file, a GRIB file's framing,
/// a Zarr store (its metadata, then after a NUL the bytes of every chunk), or else a unit or time label.
/// Any outcome but a return is a fault.
void parse_untrusted(std::string_view bytes);
