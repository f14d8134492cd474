#include "io/cf/mesh.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "core/text.hpp"
#include "io/cf/unpacking.hpp"
#include "io/grid_parts.hpp"
#include "io/raw/input_file.hpp"

namespace ensign {
namespace {

const RawArray* node_array(const Catalogue& catalogue, const RawArray& topology, const char* standard_name,
                           const char* units) {
  for (const std::string& name : split(topology.attributes.text("node_coordinates"), ' ')) {
    const RawArray* array = catalogue.find(topology, name);
    if (array == nullptr || !is_numeric(array->type) || array->shape.size() != 1) continue;
    if (array->attributes.text("standard_name") == standard_name || array->attributes.text("units") == units)
      return array;
  }
  return nullptr;
}

void add_centres(GridParts& parts, std::size_t corners) {
  constexpr double radians = std::numbers::pi / 180;
  for (std::size_t first = 0; first < parts.latitude_bounds.size(); first += corners) {
    std::array<double, 3> sum{};
    for (std::size_t at = first; at < first + corners; ++at) {
      const double north = parts.latitude_bounds[at] * radians;
      const double east = parts.longitude_bounds[at] * radians;
      if (!std::isnan(north))
        sum = {sum[0] + std::cos(north) * std::cos(east), sum[1] + std::cos(north) * std::sin(east),
               sum[2] + std::sin(north)};
    }
    parts.latitudes.push_back(std::atan2(sum[2], std::hypot(sum[0], sum[1])) / radians);
    parts.longitudes.push_back(std::atan2(sum[1], sum[0]) / radians);
  }
}

}  // namespace

std::shared_ptr<const Grid> ugrid_faces(Catalogue& catalogue, const Names& dimensions, const Grid& known) {
  for (const RawArray& topology : catalogue.file().arrays) {
    if (dimensions.size() != 1 || topology.attributes.text("cf_role") != "mesh_topology") continue;
    const RawArray* nodes = catalogue.find(topology, topology.attributes.text("face_node_connectivity"));
    const RawArray* latitude = node_array(catalogue, topology, "latitude", "degrees_north");
    const RawArray* longitude = node_array(catalogue, topology, "longitude", "degrees_east");
    if (nodes == nullptr || latitude == nullptr || longitude == nullptr || nodes->shape.size() != 2 ||
        !is_numeric(nodes->type))
      continue;
    const std::string corner = nodes->dimensions[nodes->dimensions[0] == dimensions[0] ? 1 : 0];
    if (!contains(nodes->dimensions, dimensions[0]) || corner == dimensions[0] ||
        catalogue.length(corner) < 3 || catalogue.length(corner) > 64 ||
        known.cells < catalogue.length(corner))
      continue;

    const std::vector<double> latitudes = values_of(*latitude);
    const std::vector<double> longitudes = values_of(*longitude);
    GridParts parts{
        .shape = {known.cells}, .latitudes = known.cell_latitudes, .longitudes = known.cell_longitudes};
    for (const double number : values_along(*nodes, {dimensions[0], corner})) {
      // A face with fewer corners has fill values, or negative numbers, for the rest.
      const double node = number - nodes->attributes.number("start_index").value_or(0);
      if (node >= double(std::min(latitudes.size(), longitudes.size())))
        reject_damaged(catalogue.file().name,
                       fmt::format("{} names node {:g}, which it lacks", nodes->name, number));
      parts.latitude_bounds.push_back(node >= 0 ? latitudes[std::size_t(node)] : NAN);
      parts.longitude_bounds.push_back(node >= 0 ? longitudes[std::size_t(node)] : NAN);
    }
    if (parts.latitudes.empty()) add_centres(parts, catalogue.length(corner));
    for (const RawArray* used : {&topology, nodes, latitude, longitude}) catalogue.mark(used, "mesh");
    return shared_grid(parts, catalogue.file().name);
  }
  return nullptr;
}

}  // namespace ensign
