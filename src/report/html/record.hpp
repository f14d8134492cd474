#pragma once

#include <string>
#include <vector>

#include "report/document.hpp"

namespace ensign::html {

/// The present time, as "2026-01-31 12:00 UTC".
std::string present_time();
/// What made the report, and the command that makes it again.
Section provenance_section(const std::vector<std::string>& arguments);
/// Each input with its size and checksum.
Table input_table(const std::vector<std::string>& inputs);

}  // namespace ensign::html
