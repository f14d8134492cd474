#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ensign {

/// Metres per second squared, between geopotential and its height.
constexpr double standard_gravity = 9.80665;

/// Whether UDUNITS, with our aliases, reads the label: "m2 s-2", "m**2 s**-2", "m^2/s^2", "gpm", "degC", "%".
bool is_known_unit(std::string_view label);

struct Conversion {
  double scale = 1;
  double offset = 0;
  std::string words;  // "from degC to K (+ 273.15)"; empty where the values stay as they are

  double operator()(double value) const { return value * scale + offset; }
};

/// Absent where a label is empty, unknown or of another dimension. Equal labels always convert.
/// `quantity`, a name from data/quantity.hpp, admits what holds for it alone: geopotential to height,
/// and precipitation from depth to mass per area.
std::optional<Conversion> find_conversion(std::string_view from, std::string_view to,
                                          std::string_view quantity = {});

}  // namespace ensign
