#pragma once

#include <optional>

#include "io/raw/input_file.hpp"

// Telling what a file is by its contents, whatever its name.
namespace ensign {

enum class Container { classic_netcdf, netcdf4, grib, bufr };

std::optional<Container> container_of(const InputFile& file);

/// Rejects any other file, saying what it is instead: an HTML page, a zip archive...
Container require_container(const InputFile& file);

/// For files that go to netCDF-C, which would pad a truncated one with zeros.
void require_whole_netcdf(const std::filesystem::path& path);

}  // namespace ensign
