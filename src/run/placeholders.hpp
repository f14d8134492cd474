#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"

namespace ensign {

/// Values for the {name}s in a command or a template. Other braces and ${...} are left alone, and
/// {{name}} stands for the text {name}.
struct Placeholders {
  std::map<std::string, std::string> values;
  std::optional<DateTime> start;  // {start} and {start:FORMAT}

  /// Rejects a name that has no value, as an error at `where`.
  [[nodiscard]] std::string fill(std::string_view text, std::string_view where) const;
};

/// The names of the placeholders in a text.
std::vector<std::string> placeholders_in(std::string_view text);

/// The shortest text that reads back exactly, always with a decimal point: without one, Fortran's F and E
/// formats shift the digits and YAML takes 1e-14 for a string.
std::string format_real(double value);

}  // namespace ensign
