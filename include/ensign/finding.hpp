#pragma once

#include <optional>
#include <string>

namespace ensign {

/// What a consistency test found. All but `inconsistent` pass.
enum class Finding { identical, consistent, within_yardstick, inconsistent };

/// Where a failure first shows. A part is absent where the fault spans that axis, or the output has none.
struct Location {
  std::string variable;
  std::optional<std::string> time;  // as in "6h"
  std::optional<double> level;      // in the units of the variable's levels
  std::optional<double> latitude;   // in degrees
  std::optional<double> longitude;
};

}  // namespace ensign
