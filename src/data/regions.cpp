#include "data/regions.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign {
namespace {

// A row stored as a float still lies on the edge that it was meant to.
constexpr double on_the_edge = 1e-4;

std::vector<Region> built_in_regions() {
  return {{"global"},
          {"nh", 20, 90},
          {"sh", -90, -20},
          {"tropics", -20, 20},
          {.name = "extra-tropics", .south = -20, .north = 20, .poleward = true},
          {"europe", 35, 75, -12.5, 42.5},
          {"north-america", 25, 60, -120, -75},
          {"north-atlantic", 25, 65, -70, -10},
          {"north-pacific", 25, 60, 145, 230},
          {"east-asia", 25, 60, 102.5, 150},
          {"ausnz", -45, -12.5, 120, 175},
          {"arctic", 60, 90},
          {"antarctic", -90, -60},
          {.name = "global_land", .land = true},
          {.name = "tropics_land", .south = -20, .north = 20, .land = true},
          {.name = "extra-tropics_land", .south = -20, .north = 20, .poleward = true, .land = true}};
}

std::string plain_spelling(const std::string& name) {
  std::string plain = lowercase(name);
  std::erase_if(plain, [](char letter) { return letter == '-' || letter == '_'; });
  return plain == "northernhemisphere" ? "nh" : plain == "southernhemisphere" ? "sh" : plain;
}

std::optional<Region> find_built_in(const std::string& name) {
  for (Region& region : built_in_regions()) {
    if (plain_spelling(region.name) != plain_spelling(name)) continue;
    if (!lowercase(name).ends_with("hemisphere")) return region;
    region.name = name;
    return region;
  }
  return {};
}

Region named_region(const std::string& name) {
  if (name == "default") return named_region("global");
  if (auto region = find_built_in(name)) return *region;
  std::vector<std::string> names{"all"};
  for (const Region& region : built_in_regions()) names.push_back(region.name);
  reject("regions", fmt::format("there is no region '{}'", name),
         suggest(name, names) + ". Your own are NAME=SOUTH:NORTH:WEST:EAST or NAME=FILE[:VARIABLE]");
}

Region box_region(const std::string& name, const std::vector<std::string>& parts) {
  std::vector<double> edges;
  for (const std::string& part : parts) {
    if (const auto edge = parse_number(trimmed(part))) edges.push_back(*edge);
  }
  const bool valid = parts.size() == 4 && edges.size() == 4 && edges[0] >= -90 && edges[0] <= edges[1] &&
                     edges[1] <= 90 && std::abs(edges[2]) <= 360 && std::abs(edges[3]) <= 360;
  if (!valid) {
    reject("region " + name, fmt::format("'{}' is not a box", join(parts, ":")),
           "Write SOUTH:NORTH:WEST:EAST in degrees, south before north, as in alps=43:49:5:16");
  }
  while (edges[3] < edges[2]) edges[3] += 360;
  return {name, edges[0], edges[1], edges[2], edges[3]};
}

Region own_region(const std::string& name, const std::string& definition) {
  if (name.empty() || definition.empty() || name == "all" || find_built_in(name)) {
    reject("regions",
           fmt::format("'{}={}' needs a definition, and a name that is not built in", name, definition),
           "Write, say, alps=43:49:5:16 or ocean=mask.nc:sea");
  }
  const std::vector<std::string> parts = split(definition, ':');
  std::error_code unreadable;
  if (std::filesystem::exists(definition, unreadable)) return {.name = name, .mask_file = definition};
  if (parse_number(trimmed(parts.front()))) return box_region(name, parts);
  if (parts.size() == 1 || parts.back().find('/') != std::string::npos) {
    return {.name = name, .mask_file = definition};
  }
  return {
      .name = name, .mask_file = definition.substr(0, definition.rfind(':')), .mask_variable = parts.back()};
}

}  // namespace

bool Region::holds_latitude(double latitude) const {
  if (poleward) return latitude <= south + on_the_edge || latitude >= north - on_the_edge;
  return latitude >= south - on_the_edge && latitude <= north + on_the_edge;
}

bool Region::holds_longitude(double longitude) const {
  const double beyond_west = longitude - west + on_the_edge;
  return beyond_west - 360 * std::floor(beyond_west / 360) <= east - west + 2 * on_the_edge;
}

std::vector<Region> parse_regions(const std::vector<std::string>& specifications) {
  std::vector<Region> regions;
  const auto add = [&](const Region& region) {
    const auto earlier = std::ranges::find(regions, region.name, &Region::name);
    if (earlier == regions.end()) {
      regions.push_back(region);
    } else if (find_built_in(region.name)) {
      earlier->optional = earlier->optional && region.optional;
    } else {
      reject("regions", fmt::format("'{}' is defined twice", region.name), "Give each a name of its own");
    }
  };
  for (const std::string& specification : specifications) {
    const std::size_t equals = specification.find('=');
    const std::string name(trimmed(specification.substr(0, equals)));
    if (equals != std::string::npos) {
      add(own_region(name, std::string(trimmed(specification.substr(equals + 1)))));
    } else if (name != "all") {
      add(named_region(name));
    } else {
      for (Region& region : built_in_regions()) {
        region.optional = region.name != "global";
        add(region);
      }
    }
  }
  if (regions.empty()) reject("regions", "the list is empty", "Name at least one, such as global");
  return regions;
}

}  // namespace ensign
