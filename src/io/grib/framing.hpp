#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/raw/input_file.hpp"

namespace ensign {

/// The stretches of a GRIB file that make up one field. A GRIB2 message may hold several fields, each
/// of which repeats only the sections that differ from the one before.
struct GribField {
  struct Stretch {
    std::uint64_t offset = 0;
    std::uint64_t length = 0;
  };
  int edition = 0;
  std::vector<Stretch> stretches;
};

/// Rejects a truncated or damaged message, which ecCodes would pass over or trust.
std::vector<GribField> find_grib_fields(const InputFile& file);

/// The field as a message of its own.
std::string read_grib_field(const InputFile& file, const GribField& field);

}  // namespace ensign
