#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/raw/boxes.hpp"

namespace ensign {

struct ClassicHeader {
  RawFile file;                        // its arrays cannot be read yet
  std::vector<StridedLayout> layouts;  // one for each array
};

/// Parses the header of a CDF-1, CDF-2 or CDF-5 file from its first bytes: absent if more are needed.
/// Rejects a file that is shorter than its header says, which netCDF-C would pad with zeros.
std::optional<ClassicHeader> parse_classic_header(std::string_view first_bytes, std::uint64_t file_size,
                                                  const std::string& name);

}  // namespace ensign
