#include "scoring/winds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "data/cell_edges.hpp"
#include "data/regrid.hpp"
#include "scoring/sphere.hpp"

namespace ensign {
namespace {

constexpr std::string_view eastward_name = "u_component_of_wind";

// The rows of a grid of latitudes and longitudes run east.
bool follows_grid(const Variable& variable) {
  return variable.wind_axes >= WindAxes::grid && !has_rows(*variable.grid);
}

struct WindPair {
  std::size_t u = 0;  // among the dataset's variables
  std::size_t v = 0;
};

std::vector<WindPair> wind_pairs(const Dataset& dataset) {
  std::vector<NamedField> fields;
  fields.reserve(dataset.variables.size());
  for (const Variable& variable : dataset.variables) fields.push_back(fields_of(dataset, variable).front());
  std::vector<WindPair> pairs;
  for (const NamedField& u : fields) {
    if (!u.quantity.ends_with(eastward_name)) continue;
    std::string northward = u.quantity;
    northward[northward.size() - eastward_name.size()] = 'v';
    const Variable& own = *u.variable;
    const auto v = std::ranges::find_if(fields, [&](const NamedField& field) {
      const Variable& other = *field.variable;
      return field.quantity == northward && field.level == u.level &&
             other.levels.values == own.levels.values && other.grid == own.grid &&
             other.members == own.members && other.units == own.units &&
             std::ranges::equal(other.times, own.times);
    });
    if (v != fields.end())
      pairs.push_back({std::size_t(&u - fields.data()), std::size_t(v - fields.begin())});
  }
  return pairs;
}

/// For each cell of a curvilinear grid, the unit vector along its row.
std::vector<EastNorth> row_directions(const Grid& grid) {
  const std::size_t columns = grid.row_lengths.front();
  std::vector<EastNorth> directions(grid.cells);
  for (std::size_t cell = 0; cell < grid.cells; ++cell) {
    const TangentPlane plane(grid.latitude(cell), grid.longitude(cell));
    const std::size_t column = cell % columns;
    // Differences of second order: central, and one-sided at the ends of a row.
    using Stencil = std::array<std::pair<int, double>, 2>;
    const Stencil stencil = column == 0             ? Stencil{{{1, 4}, {2, -1}}}
                            : column + 1 == columns ? Stencil{{{-1, -4}, {-2, 1}}}
                                                    : Stencil{{{1, 1}, {-1, -1}}};
    EastNorth sum;
    for (const auto& [offset, weight] : stencil) {
      const EastNorth place = plane.place_of(grid.latitude(cell + offset), grid.longitude(cell + offset));
      sum = {sum.east + weight * place.east, sum.north + weight * place.north};
    }
    const double length = std::hypot(sum.east, sum.north);
    directions[cell] = {sum.east / length, sum.north / length};
  }
  return directions;
}

/// Makes `result` read combine(u, v, cell).
template <class Combine>
void read_from_both(const Variable& u, const Variable& v, Variable& result, Combine combine) {
  result.read_floats = nullptr;
  result.read = [read_u = u.read, read_v = v.read, combine](const Slice& slice, std::span<double> values) {
    std::vector<double> second(values.size());
    read_u(slice, values);
    read_v(slice, second);
    for (std::size_t at = 0; at < values.size(); ++at)
      values[at] = combine(values[at], second[at], slice.first_cell + at);
  };
  if (!u.holds && !v.holds) return;
  result.holds = [has_u = u.holds, has_v = v.holds](const Slice& slice) {
    return (!has_u || has_u(slice)) && (!has_v || has_v(slice));
  };
}

void add_wind_components(Dataset& dataset) {
  std::vector<Variable> components;
  for (const Variable& direction : dataset.variables) {
    const std::string quantity = fields_of(dataset, direction).front().quantity;
    if (!quantity.ends_with("wind_direction")) continue;
    const std::string height = quantity.substr(0, quantity.find("wind_direction"));
    const auto speed = std::ranges::find_if(dataset.variables, [&](const Variable& own) {
      return fields_of(dataset, own).front().quantity == height + "wind_speed" &&
             own.grid == direction.grid && own.members == direction.members &&
             own.levels.values == direction.levels.values && std::ranges::equal(own.times, direction.times);
    });
    if (speed == dataset.variables.end()) continue;
    const Conversion to_degrees = find_conversion(direction.units, "degree").value_or(Conversion());
    for (const auto& [axis, turn] : {std::pair("u", 0.0), {"v", 90.0}}) {
      Variable component = *speed;
      component.name = height + axis + "_component_of_wind";
      component.standard_name.clear();
      component.wind_axes = WindAxes::earth;
      if (find_counterpart(fields_of(dataset, component).front(), dataset)) continue;
      // The direction is whence it blows. Archives write 990 or 999 where it varies.
      read_from_both(*speed, direction, component,
                     [to_degrees, turn = turn](double size, double from, std::size_t /*cell*/) {
                       return size == 0 ? 0
                              : size > 0 && std::abs(to_degrees(from)) <= 360.01
                                  ? -size * sine_of(to_degrees(from) + turn)
                                  : NAN;
                     });
      components.push_back(std::move(component));
    }
  }
  std::ranges::move(components, std::back_inserter(dataset.variables));
}

}  // namespace

bool is_wind_component(const NamedField& field) {
  return field.quantity.ends_with("_component_of_wind");
}

bool point_apart(const NamedField& a, const NamedField& b) {
  if (!is_wind_component(a) && !is_wind_component(b)) return false;
  const Variable& first = *a.variable;
  const Variable& second = *b.variable;
  if (!follows_grid(first) && !follows_grid(second)) return false;
  return first.wind_axes == WindAxes::earth || second.wind_axes == WindAxes::earth ||
         !same_cells(*first.grid, *second.grid);
}

bool share_wind_axes(const Dataset& a, const Dataset& b) {
  const auto first_wind = [](const Dataset& dataset) {
    return std::ranges::find_if(dataset.variables, [&](const Variable& own) {
      return is_wind_component(fields_of(dataset, own).front());
    });
  };
  const auto own = first_wind(a);
  const auto other = first_wind(b);
  if (own == a.variables.end() || other == b.variables.end()) return true;
  return own->wind_axes != WindAxes::earth && other->wind_axes != WindAxes::earth &&
         same_cells(*own->grid, *other->grid);
}

void turn_winds(Dataset& dataset) {
  // A campaign's forecasts share their grid.
  thread_local std::weak_ptr<const Grid> last_grid;
  thread_local std::weak_ptr<const std::vector<EastNorth>> last_directions;
  for (const WindPair& pair : wind_pairs(dataset)) {
    const Variable u = dataset.variables[pair.u];
    const Variable v = dataset.variables[pair.v];
    const Grid& grid = *u.grid;
    if (grid.kind != GridKind::curvilinear || !grid.has_positions() || grid.row_lengths.front() < 3) continue;
    if (u.wind_axes == WindAxes::unstated) {
      add_once(
          dataset.notes,
          fmt::format("{} and {} are taken to point east and north. If they follow the grid, give them the "
                      "standard names x_wind and y_wind",
                      u.name, v.name));
    }
    if (u.wind_axes != WindAxes::grid || v.wind_axes != WindAxes::grid) continue;
    auto rows = last_grid.lock() == u.grid ? last_directions.lock() : nullptr;
    if (!rows) last_directions = rows = std::make_shared<const std::vector<EastNorth>>(row_directions(grid));
    last_grid = u.grid;
    read_from_both(u, v, dataset.variables[pair.u], [rows](double x, double y, std::size_t cell) {
      return x * (*rows)[cell].east - y * (*rows)[cell].north;
    });
    read_from_both(u, v, dataset.variables[pair.v], [rows](double x, double y, std::size_t cell) {
      return x * (*rows)[cell].north + y * (*rows)[cell].east;
    });
    dataset.variables[pair.u].wind_axes = dataset.variables[pair.v].wind_axes = WindAxes::earth;
    add_once(dataset.notes,
             fmt::format("{} and {} follow the grid, and are rotated to east and north", u.name, v.name));
  }
}

void complete_winds(Dataset& dataset) {
  add_wind_components(dataset);
  for (const WindPair& pair : wind_pairs(dataset)) {
    const Variable& u = dataset.variables[pair.u];
    const NamedField first = fields_of(dataset, u).front();
    Variable speed = u;
    speed.standard_name = "wind_speed";
    speed.name = first.quantity.substr(0, first.quantity.size() - eastward_name.size()) + "wind_speed";
    if (first.level && u.levels.values.empty()) speed.name += fmt::format("_{:g}", *first.level);
    if (first.level_units == "m") speed.name = "wind_speed_heightAboveGround";
    if (first.quantity.starts_with("100m")) speed.height = 100;
    if (dataset.find(speed.name) != nullptr || find_counterpart(fields_of(dataset, speed).front(), dataset))
      continue;
    read_from_both(u, dataset.variables[pair.v], speed,
                   [](double x, double y, std::size_t /*cell*/) { return std::sqrt(x * x + y * y); });
    add_once(dataset.notes, fmt::format("{} is worked out from {} and {}", speed.name, u.name,
                                        dataset.variables[pair.v].name));
    dataset.variables.push_back(std::move(speed));
  }
}

}  // namespace ensign
