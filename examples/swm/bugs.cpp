#include "bugs.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/error.hpp"
#include "core/text.hpp"

namespace swm {
namespace {

constexpr double day_seconds = 86400;

/// Along the one row nearest 60 S, as at a bad seam between two ranks. It moves mass and makes none.
std::vector<double> stray_wind(const Sphere& sphere) {
  constexpr double speed = 0.002;
  const std::vector<double>& latitudes = sphere.grid().latitudes;
  const auto seam = std::ranges::min_element(
      latitudes, {}, [](double latitude) { return std::abs(latitude + std::numbers::pi / 3); });
  std::vector<double> wind(sphere.grid().values.size());
  std::fill_n(wind.begin() + (seam - latitudes.begin()) * sphere.columns(), sphere.columns(), speed);
  return wind;
}

}  // namespace

void plant_bug(const std::string& name, const Sphere& sphere, Physics& physics) {
  if (name == "off-by-one") {
    // A table of damping rates that is read from 1 and not from 0.
    physics.damping_offset = 1;
  } else if (name == "rotation") {
    // The solar day in place of the sidereal: 0.27% too slow.
    physics.rotation = 2 * std::numbers::pi / day_seconds;
  } else if (name == "leak") {
    physics.leak = 0.02 / day_seconds;
  } else if (name == "local") {
    physics.stray_wind = stray_wind(sphere);
  } else if (name != "none") {
    ensign::reject("--bug " + name, "there is no such bug",
                   ensign::suggest(name, {"none", "off-by-one", "rotation", "leak", "local"}));
  }
}

}  // namespace swm
