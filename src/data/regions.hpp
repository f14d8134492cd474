#pragma once

#include <string>
#include <vector>

namespace ensign {

/// A box of latitude and longitude with inclusive ends, perhaps weighted by a mask.
struct Region {
  std::string name;
  double south = -90;
  double north = 90;
  double west = 0;  // the box runs east from here, over the meridian if need be
  double east = 360;
  bool poleward = false;  // the latitudes outside south..north instead

  bool land = false;      // weighted by the truth's land-sea mask
  bool optional = false;  // came with "all": left out where it cannot be scored
  std::string mask_file;
  std::string mask_variable;

  [[nodiscard]] bool holds_latitude(double latitude) const;
  [[nodiscard]] bool holds_longitude(double longitude) const;
  [[nodiscard]] bool is_box() const { return south > -90 || north < 90 || east - west < 360; }
};

/// From WeatherBench 2's names, "all", NAME=SOUTH:NORTH:WEST:EAST and NAME=FILE[:VARIABLE].
std::vector<Region> parse_regions(const std::vector<std::string>& specifications);

}  // namespace ensign
