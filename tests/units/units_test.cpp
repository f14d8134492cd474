#include "units/units.hpp"

#include <cmath>

#include "data/quantity.hpp"
#include "support/catch.hpp"

using namespace ensign;

namespace {

double converted(double value, const char* from, const char* to, const char* quantity = "") {
  const std::optional<Conversion> conversion = find_conversion(from, to, quantity);
  return conversion ? (*conversion)(value) : NAN;
}

Quantity quantity_named(const char* name, const char* standard_name = "") {
  return identify_quantity(name, standard_name).value_or(Quantity{"unknown"});
}

}  // namespace

TEST_CASE("one unit has many spellings") {
  for (const char* label :
       {"m**2 s**-2", "m^2/s^2", "m2/s2", "m2.s-2", "J kg-1", "J/kg", "m^{2} s^{-2}", "(m/s)^2"}) {
    INFO(label);
    CHECK(converted(3, label, "m2 s-2") == 3);
  }
  CHECK(converted(3, "ms-1", "m/s") == 3);
  CHECK(converted(3, "1/s", "s**-1") == 3);
  CHECK(converted(3, "kg/m2/s", "kg m-2 s-1") == 3);
  CHECK(converted(3, "widgets", "widgets") == 3);
}

TEST_CASE("units convert, and say how") {
  CHECK(converted(0, "degC", "K") == 273.15);
  CHECK(converted(212, "degF", "degree_C") == Approx(100));
  CHECK(converted(85000, "Pa", "millibars") == Approx(850));
  CHECK(converted(2, "MJ m-2", "J m**-2") == Approx(2e6));
  CHECK(converted(2, "dbar", "hPa") == Approx(200));
  CHECK(converted(2, "Mm", "km") == Approx(2000));
  CHECK(converted(2, "mm", "km") == Approx(2e-6));
  CHECK(converted(850, "mb", "Pa") == Approx(85000));
  CHECK(converted(36, "kt", "m s**-1") == Approx(18.52));
  CHECK(converted(1, "degC/day", "K/s") == Approx(1.0 / 86400));
  CHECK(converted(3, "M S-1", "m/s") == 3);
  CHECK(converted(5, "g/kg", "kg kg**-1") == Approx(0.005));
  CHECK(converted(50, "%", "(0 - 1)") == Approx(0.5));
  CHECK(converted(5500, "gpm", "m**2 s**-2", "geopotential") == Approx(53936.575));
  CHECK(converted(98.0665, "m2 s-2", "dam", "geopotential") == Approx(1));
  CHECK(converted(0.002, "m", "kg m-2", "total_precipitation") == Approx(2));
  CHECK(find_conversion("degC", "K").value_or(Conversion{}).words == "from degC to K (+ 273.15)");
}

TEST_CASE("unlike or unknown units don't convert") {
  for (const char* label :
       {"", "K", "m2 s-2", "widget", "km-1", "km since 2000", "m^", "(m", "m^999999999999", "0 m"}) {
    INFO(label);
    CHECK_FALSE(find_conversion(label, "km"));
  }
}

TEST_CASE("a quantity is known under its models' names") {
  for (const char* name : {"z", "gh", "zg", "Z3", "geopotential", "Z500", "height_500hPa"})
    CHECK(quantity_named(name).name == "geopotential");
  CHECK(quantity_named("Z500").level == 500);
  CHECK(quantity_named("TREFHT").name == "2m_temperature");
  CHECK(quantity_named("tas", "air_temperature").name == "2m_temperature");
  CHECK(quantity_named("u10").name == "10m_u_component_of_wind");
  CHECK(quantity_named("var131", "eastward_wind").name == "u_component_of_wind");
  CHECK(quantity_named("w", "upward_air_velocity").name == "unknown");
  CHECK(quantity_named("U10", "wind_speed").name == "10m_wind_speed");
  CHECK(quantity_named("vo", "sea_water_y_velocity").name == "unknown");
  CHECK(quantity_named("co2").name == "unknown");
}
