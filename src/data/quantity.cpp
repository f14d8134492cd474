#include "data/quantity.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <regex>
#include "core/text.hpp"

namespace ensign {
namespace {

struct KnownQuantity {
  std::string_view name;
  std::string_view units;
  std::string_view spellings;  // in lower case, between bars; CF standard names among them
  bool has_levels = false;
};

constexpr KnownQuantity known_quantities[] = {
    {"geopotential", "m2 s-2", "|z|gh|zg|z3|hgt|hght|geopot|height|geopotential_height|", true},
    {"temperature", "K", "|t|ta|temp|tmp|air|air_temperature|", true},
    {"u_component_of_wind", "m s-1",
     "|u|ua|uwnd|ugrd|uzonal|ureconstructzonal|eastward_wind|x_wind|grid_eastward_wind|", true},
    {"v_component_of_wind", "m s-1",
     "|v|va|vwnd|vgrd|umeridional|ureconstructmeridional|northward_wind|y_wind|grid_northward_wind|", true},
    {"wind_speed", "m s-1", "|ws|wspd|ff|", true},
    {"wind_direction", "degree", "|wd|wdir|dd|wd10|wdir10|wind_from_direction|", true},
    {"specific_humidity", "kg kg-1", "|q|hus|shum|spfh|", true},
    {"relative_humidity", "%", "|r|rh|hur|rhum|relhum|", true},
    {"vertical_velocity", "Pa s-1", "|w|wap|omega|vvel|lagrangian_tendency_of_air_pressure|", true},
    {"vorticity", "s-1",
     "|vo|vor|vort|relative_vorticity|atmosphere_relative_vorticity|atmosphere_upward_relative_vorticity|",
     true},
    {"divergence", "s-1", "|d|div|divergence_of_wind|", true},
    {"2m_temperature", "K", "|t2m|2t|t2|tas|trefht|t_2m|tmp2m|temperature_2m|air_temperature_2m|"},
    {"2m_relative_humidity", "%", "|r2|2r|rh2m|hurs|relhum_2m|"},
    {"2m_dewpoint_temperature", "K", "|d2m|2d|td_2m|tdps|"},
    {"10m_u_component_of_wind", "m s-1", "|u10|10u|u10m|uas|u_10m|ugrd10m|"},
    {"10m_v_component_of_wind", "m s-1", "|v10|10v|v10m|vas|v_10m|vgrd10m|"},
    {"100m_u_component_of_wind", "m s-1", "|u100|100u|u100m|"},
    {"100m_v_component_of_wind", "m s-1", "|v100|100v|v100m|"},
    {"10m_wind_speed", "m s-1", "|si10|10si|ws10|ws10m|s10m|sfcwind|sp_10m|wind_speed_10m|"},
    {"mean_sea_level_pressure", "Pa",
     "|msl|mslp|psl|slp|pmsl|prmsl|pres_msl|air_pressure_at_mean_sea_level|air_pressure_at_sea_level|"},
    {"surface_pressure", "Pa", "|sp|ps|psfc|pres_sfc|surface_air_pressure|"},
    {"geopotential_at_surface", "m2 s-2",
     "|phis|orog|hsurf|z_surface|surface_geopotential|surface_altitude|"},
    {"sea_surface_temperature", "K", "|sst|tos|"},
    {"skin_temperature", "K", "|skt|ts|tsk|skintemp|surface_temperature|"},
    {"total_precipitation", "m", "|tp|tot_prec|precipitation_amount|"},
    // These may be rates, and have no usual units.
    {"total_precipitation", "",
     "|apcp|accpcp|prcp|rr|precip|precipitation|rain|rainfall|pr|prect|prate|tprate|precipitation_flux|"
     "lwe_precipitation_rate|lwe_thickness_of_precipitation_amount|precipitation_amount_acc|"},
    {"total_column_water_vapour", "kg m-2", "|tcwv|prw|tmq|tqv|pwat|atmosphere_mass_content_of_water_vapor|"},
    {"total_cloud_cover", "1", "|tcc|clt|cldtot|clct|cloud_area_fraction|"},
};

const KnownQuantity* look_up(const std::string& spelling) {
  if (spelling.find('|') != std::string::npos) return nullptr;
  for (const KnownQuantity& known : known_quantities) {
    if (known.name == spelling || known.spellings.find("|" + spelling + "|") != std::string_view::npos) {
      return &known;
    }
  }
  return nullptr;
}

// total_precipitation_6hr, tp24h, tp06
std::optional<Quantity> with_period_in_name(const std::string& name) {
  static const std::regex form("([a-z_]*[a-z])_?([0-9]{1,3})(h|hr)?");
  std::smatch parts;
  if (!std::regex_match(name, parts, form)) return {};
  const KnownQuantity* known = look_up(parts[1]);
  const double hours = std::stod(parts[2]);
  if (known == nullptr || known->name != "total_precipitation" || hours == 0) return {};
  // A bare number may only tell variables apart, as in tp_2.
  if (!parts[3].matched && parts[2].length() != 2) return {};
  return Quantity{std::string(known->name), {}, std::string(known->units), hours};
}

// z500, t_850, height_500hpa
std::optional<Quantity> with_level_in_name(std::string name) {
  if (name.ends_with("hpa")) name.resize(name.size() - 3);
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const std::optional<double> level = parse_number(std::string_view(name).substr(digits));
  name.resize(digits);
  if (name.ends_with('_')) name.pop_back();
  const KnownQuantity* known = look_up(name);
  if (known == nullptr || !known->has_levels || !level || *level < 10 || *level > 1000) return {};
  return Quantity{std::string(known->name), level, std::string(known->units)};
}

}  // namespace

std::string at_height(const std::string& quantity, double metres) {
  if (quantity.empty() || is_near_ground(quantity) || !(metres >= 0 && metres <= 200)) return quantity;
  if (metres == 0) return quantity == "geopotential" ? "geopotential_at_surface" : quantity;
  const KnownQuantity* known = look_up(quantity);
  if (known == nullptr || !known->has_levels) return quantity;
  // The Met Office's screen is at 1.5 m.
  return fmt::format("{:g}m_{}", metres == 1.5 ? 2 : metres, quantity);
}

std::string at_station(const std::string& quantity, std::optional<double> metres) {
  if (metres > 0) return at_height(quantity, metres.value_or(0));
  if (quantity.find("wind") != std::string::npos) return at_height(quantity, 10);
  return quantity == "temperature" || quantity.ends_with("humidity") ? at_height(quantity, 2) : quantity;
}

bool is_near_ground(std::string_view quantity) {
  return quantity.find_first_of("0123456789") == 0 || quantity == "geopotential_at_surface";
}

std::optional<Quantity> identify_quantity(std::string_view name, std::string_view standard_name) {
  // The reader's own suffix, for a name that a GRIB file also uses on pressure levels.
  name = name.substr(0, name.find("_heightAboveGround"));
  // CAM's U100 is at 100 hPa and ERA5's u100 at 100 m.
  std::string spelling = name == "U100" || name == "V100" ? lowercase(name) + "hpa" : lowercase(name);
  std::ranges::replace(spelling, ' ', '_');
  const KnownQuantity* known = look_up(spelling);
  if (known == nullptr) {
    if (std::optional<Quantity> quantity = with_level_in_name(spelling)) return quantity;
    if (std::optional<Quantity> quantity = with_period_in_name(spelling)) return quantity;
  }
  // A standard name overrules a short name that could mean anything, as `w` or `d` can.
  const bool has_standard_name = !standard_name.empty() && standard_name != "unknown";
  if (has_standard_name && (known == nullptr || spelling.size() == 1))
    known = look_up(lowercase(standard_name));
  if (standard_name == "wind_speed" && spelling == "u10") known = look_up("10m_wind_speed");
  // An ocean has a `temp` and a `vo` too.
  if (known == nullptr || (known->has_levels && standard_name.starts_with("sea_"))) return {};
  return Quantity{std::string(known->name), {}, std::string(known->units)};
}

}  // namespace ensign
