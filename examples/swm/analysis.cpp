#include "analysis.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"
#include "data/dataset.hpp"
#include "data/quantity.hpp"
#include "elementary.hpp"
#include "initial.hpp"
#include "io/open.hpp"

namespace swm {
namespace {

using ensign::reject;
using ensign::Variable;

constexpr double radians_per_degree = std::numbers::pi / 180;

const Variable* find_quantity(const ensign::Dataset& data, std::string_view name) {
  for (const Variable& variable : data.variables) {
    const auto quantity = ensign::identify_quantity(variable.name, variable.standard_name);
    if (quantity && quantity->name == name) return &variable;
  }
  return nullptr;
}

std::size_t pick_time(const std::string& path, const Variable& variable,
                      std::optional<ensign::DateTime>& time) {
  const auto& steps = variable.times;
  if (!time) time = steps.front().valid;
  if (!steps.front().valid) return 0;
  const auto found = std::ranges::find(steps, time, &ensign::TimeStep::valid);
  if (found == steps.end()) {
    reject(path, fmt::format("{} has no field at {}", variable.name, format_time(*time)),
           fmt::format("Give --start one of its times, from {} to {}", format_time(*steps.front().valid),
                       format_time(steps.back().valid.value_or(*steps.front().valid))));
  }
  return found - steps.begin();
}

std::size_t pick_level(const std::string& path, const Variable& variable, std::optional<double>& level) {
  const auto& levels = variable.levels.values;
  if (variable.levels.units != "hPa") {
    if (levels.size() <= 1) return 0;
    reject(path, fmt::format("the levels of {} are not pressures", variable.name), "Cut one level out first");
  }
  if (!level && levels.size() == 1) level = levels.front();
  std::vector<std::string> choices;
  for (std::size_t index = 0; index < levels.size(); ++index) {
    if (level && std::abs(levels[index] - *level) < 1e-3) return index;
    choices.push_back(fmt::format("{:g}", levels[index]));
  }
  reject(path, fmt::format("{} is on {} hPa", variable.name, ensign::listed(choices)),
         "Name one with --level");
}

/// The columns of an evenly spaced circle, less a last one that repeats the first; 0 for any other axis.
std::size_t columns_round_globe(const std::vector<double>& longitudes) {
  if (longitudes.size() < 8) return 0;
  const double spacing = std::remainder(longitudes[1] - longitudes[0], 360);
  for (std::size_t i = 1; i < longitudes.size(); ++i) {
    if (std::abs(std::remainder(longitudes[i] - longitudes[i - 1] - spacing, 360)) > 1e-3) return 0;
  }
  for (const std::size_t columns : {longitudes.size(), longitudes.size() - 1}) {
    if (std::abs(std::abs(spacing) * static_cast<double>(columns) - 360) < std::abs(spacing) / 2)
      return columns;
  }
  return 0;
}

bool spans_poles(const std::vector<double>& latitudes) {
  if (latitudes.size() < 4) return false;
  const double reach = 90 - 180 / static_cast<double>(latitudes.size());
  const auto [south, north] = std::ranges::minmax(latitudes);
  return south <= -reach && north >= reach;
}

/// In proportion to the cosine of latitude, which suits regular and Gaussian rows alike. A pole has its cap.
std::vector<double> row_weights(const std::vector<double>& latitudes) {
  const double spacing = std::abs(latitudes[1] - latitudes[0]);
  std::vector<double> weights;
  weights.reserve(latitudes.size());
  for (const double latitude : latitudes) weights.push_back(std::max(cosine(latitude), spacing / 12));
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

Map read_map(const std::string& path, const Variable& variable, double largest, Analysis& analysis) {
  const ensign::Grid& grid = *variable.grid;
  const std::size_t columns = columns_round_globe(grid.column_longitudes);
  if (grid.kind != ensign::GridKind::rectilinear || columns == 0 || !spans_poles(grid.row_latitudes)) {
    reject(path, fmt::format("{} is not on a global latitude-longitude grid", variable.name),
           "Regrid it first, for example with cdo remapcon,r144x73");
  }
  std::vector<double> values(grid.cells);
  variable.read(
      {.time = pick_time(path, variable, analysis.time), .level = pick_level(path, variable, analysis.level)},
      values);
  if (!std::ranges::all_of(values, [&](double value) { return std::abs(value) < largest; })) {
    reject(path, fmt::format("{} has missing values, or values beyond {:g}", variable.name, largest),
           "Give a complete field in SI units");
  }

  Map map;
  for (std::size_t i = 0; i < columns; ++i)
    map.longitudes.push_back(grid.column_longitudes[i] * radians_per_degree);
  for (std::size_t row = 0; row < grid.row_latitudes.size(); ++row) {
    map.latitudes.push_back(grid.row_latitudes[row] * radians_per_degree);
    const double* first = values.data() + row * grid.column_longitudes.size();
    map.values.insert(map.values.end(), first, first + columns);
  }
  map.weights = row_weights(map.latitudes);
  return map;
}

}  // namespace

Analysis read_analysis(const Sphere& sphere, const std::string& path, std::optional<ensign::DateTime> time,
                       std::optional<double> level) {
  constexpr double largest_vorticity = 0.1;
  constexpr double largest_wind = 500;
  const ensign::Dataset data = ensign::open_dataset({path});
  const Variable* vorticity = find_quantity(data, "vorticity");
  const Variable* u = find_quantity(data, "u_component_of_wind");
  const Variable* v = find_quantity(data, "v_component_of_wind");

  Analysis analysis{State(sphere), time, level};
  if (vorticity != nullptr) {
    analysis.state = balanced_state(sphere, read_map(path, *vorticity, largest_vorticity, analysis));
  } else if (u != nullptr && v != nullptr) {
    const Map east_wind = read_map(path, *u, largest_wind, analysis);
    analysis.state = balanced_state(sphere, east_wind, read_map(path, *v, largest_wind, analysis));
  } else {
    reject(path, "it holds neither vorticity nor wind", "Give a file with vo, or with u and v");
  }
  return analysis;
}

}  // namespace swm
