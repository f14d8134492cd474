#include "io/cf/grid_mapping.hpp"

#include <fmt/core.h>
#include <proj.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/cf/unpacking.hpp"
#include "io/grid_parts.hpp"
#include "io/limits.hpp"
#include "units/units.hpp"

namespace ensign {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;  // CF's, and PROJ's

constexpr Spelling projections[] = {{"albers_conical_equal_area", "aea"},
                                    {"azimuthal_equidistant", "aeqd"},
                                    {"lambert_azimuthal_equal_area", "laea"},
                                    {"lambert_conformal_conic", "lcc"},
                                    {"mercator", "merc"},
                                    {"polar_stereographic", "stere"},
                                    {"stereographic", "stere"},
                                    {"transverse_mercator", "tmerc"}};
constexpr Spelling projection_parameters[] = {
    {"latitude_of_projection_origin", "lat_0"},   {"longitude_of_projection_origin", "lon_0"},
    {"longitude_of_central_meridian", "lon_0"},   {"straight_vertical_longitude_from_pole", "lon_0"},
    {"scale_factor_at_projection_origin", "k_0"}, {"scale_factor_at_central_meridian", "k_0"}};

std::string figure_of_earth(const Attributes& mapping) {
  if (const auto radius = mapping.number("earth_radius")) return fmt::format(" +R={}", *radius);
  const std::optional<double> major = mapping.number("semi_major_axis");
  if (!major) return " +ellps=WGS84";
  if (const double inverse = mapping.number("inverse_flattening").value_or(0); inverse > 0)
    return fmt::format(" +a={} +rf={}", *major, inverse);
  return fmt::format(" +a={} +b={}", *major, mapping.number("semi_minor_axis").value_or(*major));
}

/// Empty for a mapping that is not known.
std::string projection_of(const Attributes& mapping) {
  const std::string name = mapping.text("grid_mapping_name");
  if (name == "rotated_latitude_longitude") {
    return fmt::format("+proj=ob_tran +o_proj=longlat +o_lat_p={} +o_lon_p={} +lon_0={} +R=1",
                       mapping.number("grid_north_pole_latitude").value_or(NAN),
                       mapping.number("north_pole_grid_longitude").value_or(0),
                       180 + mapping.number("grid_north_pole_longitude").value_or(NAN));
  }
  const auto* known = std::ranges::find(projections, name, &Spelling::first);
  if (known == std::end(projections)) return {};
  std::string text = fmt::format("+proj={}{}", known->second, figure_of_earth(mapping));
  for (const auto& [attribute, parameter] : projection_parameters) {
    if (const std::optional<double> value = mapping.number(attribute))
      text += fmt::format(" +{}={}", parameter, *value);
  }
  const std::vector<double> parallels = mapping.numbers("standard_parallel");
  if (parallels.empty()) return text;
  const bool is_conic = known->second == "lcc" || known->second == "aea";
  return text + (is_conic ? fmt::format(" +lat_1={} +lat_2={}", parallels.front(), parallels.back())
                          : fmt::format(" +lat_ts={}", parallels.front()));
}

bool runs_along_y(const RawArray& axis) {
  return axis.attributes.text("axis") == "Y" ||
         is_one_of(axis.attributes.text("standard_name"), "projection_y_coordinate grid_latitude") ||
         is_one_of(plain_name(axis.name), "y yc rlat grid_latitude");
}

/// In metres from the projection's own origin, or for a rotated pole in radians.
std::vector<double> axis_values(const RawArray& axis, double false_origin, bool is_angle,
                                const std::string& file) {
  const std::string units = axis.attributes.text("units");
  const std::optional<Conversion> conversion =
      is_angle ? Conversion{proj_torad(1)} : find_conversion(units, "m");
  if (!conversion)
    reject(file, fmt::format("its projected axis {} is in '{}'", axis.name, units),
           "Give it units of length, such as m");
  std::vector<double> values = values_of(axis);
  for (double& value : values) value = (*conversion)(value - false_origin);
  return values;
}

}  // namespace

std::shared_ptr<const Grid> mapped_grid(Catalogue& catalogue, const RawArray& array, Names& dimensions) {
  const RawArray* mapping = catalogue.find(array, split(array.attributes.text("grid_mapping"), ':').front());
  const std::string projection = mapping != nullptr ? projection_of(mapping->attributes) : "";
  if (projection.empty() || dimensions.size() != 2) return nullptr;
  const RawArray* y = catalogue.coordinate(dimensions[0]);
  const RawArray* x = catalogue.coordinate(dimensions[1]);
  if (x == nullptr || y == nullptr || !is_numeric(x->type) || !is_numeric(y->type)) return nullptr;
  if (runs_along_y(*x)) {
    std::swap(x, y);
    std::swap(dimensions[0], dimensions[1]);
  }
  const std::string& file = catalogue.file().name;
  GridParts parts{.shape = catalogue.lengths(dimensions)};
  require_readable_grid(parts.shape, file, "the projected grid");

  const std::unique_ptr<PJ_CONTEXT, decltype(&proj_context_destroy)> context(proj_context_create(),
                                                                             proj_context_destroy);
  proj_log_level(context.get(), PJ_LOG_NONE);
  const std::unique_ptr<PJ, decltype(&proj_destroy)> transform(proj_create(context.get(), projection.c_str()),
                                                               proj_destroy);
  if (!transform || projection.find("nan") != std::string::npos)
    reject(file,
           fmt::format("its grid mapping {} lacks a parameter, or has an impossible one", mapping->name),
           "Correct it, or give the positions with --grid");
  const bool is_rotated = projection.starts_with("+proj=ob_tran");
  const std::vector<double> columns =
      axis_values(*x, mapping->attributes.number("false_easting").value_or(0), is_rotated, file);
  for (const double row :
       axis_values(*y, mapping->attributes.number("false_northing").value_or(0), is_rotated, file)) {
    for (const double column : columns) {
      const PJ_COORD place = proj_trans(transform.get(), PJ_INV, proj_coord(column, row, 0, 0));
      const bool is_on_earth = std::isfinite(place.lp.lam + place.lp.phi);
      parts.latitudes.push_back(is_on_earth ? proj_todeg(place.lp.phi) : NAN);
      parts.longitudes.push_back(is_on_earth ? proj_todeg(place.lp.lam) : NAN);
    }
  }
  catalogue.mark(mapping, "grid mapping");
  return shared_grid(parts, file);
}

}  // namespace ensign
