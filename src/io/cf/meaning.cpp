#include "io/cf/meaning.hpp"

#include "core/text.hpp"
#include "io/cf/unpacking.hpp"
#include "units/units.hpp"

namespace ensign {

Statistic statistic_of(const RawArray& array, const Names& time_dimensions) {
  Statistic statistic = statistic_named(array.attributes.text("GRIB_stepType"));
  // "area: time: mean" lists dimensions and then their method. The last one for time was applied last.
  bool is_of_time = false;
  for (const std::string& word : split(array.attributes.text("cell_methods"), ' ')) {
    if (word.ends_with(':')) {
      const std::string name = word.substr(0, word.size() - 1);
      is_of_time = is_of_time || lowercase(name) == "time" || contains(time_dimensions, name);
    } else if (!word.empty() && std::exchange(is_of_time, false)) {
      statistic = statistic_named(word);
    }
  }
  return statistic;
}

std::optional<double> height_of(const Catalogue& catalogue, const RawArray& array) {
  const std::string kind = array.attributes.text("GRIB_typeOfLevel");
  if (kind == "surface") return 0;
  // xarray gives a file's scalars to all its variables, so the one at 2 m may label those at 10 m too.
  if (!kind.empty() && kind != "heightAboveGround") return {};
  for (const RawArray* scalar : catalogue.listed_by(array)) {
    const bool is_height = scalar->attributes.text("standard_name") == "height" ||
                           plain_name(scalar->name).starts_with("height");
    if (!is_height || !scalar->shape.empty() || !is_numeric(scalar->type)) continue;
    const std::string units = scalar->attributes.text("units");
    if (const auto to_metres = find_conversion(units.empty() ? "m" : units, "m"))
      return (*to_metres)(values_of(*scalar).front());
  }
  return {};
}

WindAxes wind_axes_of(const Catalogue& catalogue, const RawArray& array, const Names& horizontal) {
  const std::string name = array.attributes.text("standard_name");
  const std::optional<double> flag = array.attributes.number("GRIB_uvRelativeToGrid");
  const bool is_wrf =
      is_one_of(array.name, "U V U10 V10") && (catalogue.file().attributes.find("MAP_PROJ") != nullptr ||
                                               catalogue.find(array, "COSALPHA") != nullptr);
  // cfgrib calls a wind eastward whichever way it points, so GRIB's own flag comes first.
  const bool is_earths = flag ? flag == 0 : name == "eastward_wind" || name == "northward_wind";
  if (is_earths) return WindAxes::earth;
  if (!flag && !is_wrf && !is_one_of(name, "x_wind y_wind grid_eastward_wind grid_northward_wind"))
    return WindAxes::unstated;

  if (horizontal.size() != 2 ||
      is_one_of(plain_name(horizontal[1]), "y yc ny j nj rlat south_north grid_latitude") ||
      array.attributes.number("GRIB_iScansNegatively") == 1 ||
      array.attributes.number("GRIB_jPointsAreConsecutive") == 1)
    return WindAxes::other_grid;
  const RawArray* x = catalogue.coordinate(horizontal[1]);
  const std::vector<double> along =
      x != nullptr && is_numeric(x->type) ? values_of(*x) : std::vector<double>();
  return along.size() > 1 && along[1] < along[0] ? WindAxes::other_grid : WindAxes::grid;
}

}  // namespace ensign
