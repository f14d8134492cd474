#include "scoring/held_fields.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>
#include "core/error.hpp"
#include "core/text.hpp"
#include "data/field_view.hpp"

namespace ensign {
namespace {

bool is_axis(const std::vector<double>& angles, bool wraps) {
  // An axis of longitudes may run over the meridian or the date line, but only once round.
  for (const double sign : {1.0, -1.0}) {
    double span = 0;
    bool onward = true;
    for (std::size_t at = 1; at < angles.size(); ++at) {
      double step = sign * (angles[at] - angles[at - 1]);
      if (wraps && step < -180) step += 360;
      onward = onward && step > 0;
      span += step;
    }
    if (onward && span <= 360.001) return true;
  }
  return false;
}

void check_held_field(const std::string& name, const ScorerField& field, std::size_t cells) {
  const FieldView& values = field.values;
  if (field.variable.empty() || values.data == nullptr)
    reject(name, "a field has no name or no values", "Give each field both");
  if (values.cells != cells) {
    reject(name, fmt::format("{} has {} cells, and the grid {}", field.variable, values.cells, cells),
           "Give the levels first, then the cells in the order of the grid");
  }
  if (values.levels != std::max<std::size_t>(field.levels.size(), 1)) {
    reject(name,
           fmt::format("{} has {}, and {} given", field.variable, counted(values.levels, "level"),
                       counted(field.levels.size(), "pressure is", "pressures are")),
           "Give each level's pressure in hPa");
  }
  const auto is_pressure = [](double level) { return level > 0 && level <= 1100; };
  if (!std::ranges::all_of(field.levels, is_pressure) ||
      std::set(field.levels.begin(), field.levels.end()).size() != field.levels.size()) {
    reject(name, fmt::format("the levels of {} are not distinct pressures in hPa", field.variable),
           "Give levels such as 500 and 850");
  }
}

}  // namespace

Grid grid_from(const GridCoordinates& coordinates) {
  const std::vector<double>& latitudes = coordinates.latitudes;
  const std::vector<double>& longitudes = coordinates.longitudes;
  const std::vector<double>& areas = coordinates.areas;
  const auto within = [](const std::vector<double>& values, double least, double most) {
    return !values.empty() &&
           std::ranges::all_of(values, [&](double value) { return value >= least && value <= most; });
  };
  if (!within(latitudes, -90.001, 90.001) || !within(longitudes, -720, 720))
    reject("Scorer", "the grid's latitudes or longitudes are missing or off the globe",
           "Give them in degrees");
  if (areas.empty() && is_axis(latitudes, false) && is_axis(longitudes, true))
    return rectilinear_grid(latitudes, longitudes);
  const std::size_t cells = latitudes.size();
  if (longitudes.size() != cells || (!areas.empty() && areas.size() != cells)) {
    reject("Scorer", "the grid's coordinates are neither two ordered axes nor lists of one length",
           "Give a regular grid's axes, or a latitude, a longitude and an area for each cell");
  }
  if (!areas.empty() && (!within(areas, 0, 1e100) || std::ranges::max(areas) == 0))
    reject("Scorer", "the grid's areas are not all positive numbers", "Give each cell's area, in any unit");
  return {.kind = GridKind::unstructured,
          .cells = cells,
          .cell_latitudes = latitudes,
          .cell_longitudes = longitudes,
          .weights = areas.empty() ? std::vector(cells, 1.0) : areas,
          .weight_source = areas.empty() ? "" : "areas"};
}

HeldFields::Values HeldFields::copy_of(const FieldView& field) {
  Values copy;
  std::vector<double> level(field.cells);
  for (std::size_t index = 0; index < field.levels; ++index) {
    read_level(field, index, level);
    if (field.type == FieldView::Type::f64) {
      copy.doubles.insert(copy.doubles.end(), level.begin(), level.end());
    } else {
      copy.floats.insert(copy.floats.end(), level.begin(), level.end());
    }
  }
  return copy;
}

void HeldFields::add(const std::string& name, const std::vector<ScorerField>& fields,
                     std::optional<int> member, std::size_t cells) {
  std::set<NameAndLevels> given;
  for (const ScorerField& field : fields) {
    check_held_field(name, field, cells);
    const auto held = variables_.find({field.variable, field.levels});
    const bool is_known = held != variables_.end();
    if (!given.emplace(field.variable, field.levels).second ||
        (is_known && held->second.members.contains(member.value_or(0)))) {
      reject(name, field.variable + " is given twice", "Add each forecast once, with its own label");
    }
    if (is_known && (held->second.units != field.units ||
                     held->second.is_double != (field.values.type == FieldView::Type::f64))) {
      reject(name, field.variable + " has other units or another precision than in the other members",
             "Give every member alike");
    }
  }
  for (const ScorerField& field : fields) {
    HeldVariable& held = variables_[{field.variable, field.levels}];
    held.units = field.units;
    held.is_ensemble = member.has_value();
    held.is_double = field.values.type == FieldView::Type::f64;
    held.members[member.value_or(0)] = copy_of(field.values);
    const std::size_t bytes = cells * field.values.levels * (held.is_double ? sizeof(double) : sizeof(float));
    held.bytes += bytes;
    bytes_ += bytes;
  }
}

HeldFields HeldFields::take_whole(std::size_t members) {
  HeldFields whole;
  for (auto next = variables_.begin(); next != variables_.end();) {
    const auto held = next++;
    if (held->second.members.size() != members) continue;
    whole.bytes_ += held->second.bytes;
    whole.variables_.insert(variables_.extract(held));
  }
  bytes_ -= whole.bytes_;
  return whole;
}

Dataset HeldFields::as_dataset(const std::string& name, const std::shared_ptr<const Grid>& grid,
                               const TimeStep& step) const {
  Dataset dataset{.name = name};
  for (const auto& [key, held] : variables_) {
    Variable& variable = dataset.variables.emplace_back(Variable{key.first, held.units});
    variable.grid = grid;
    variable.has_time = true;
    variable.times = {step};
    if (!key.second.empty()) variable.levels = {"pressure", "hPa", key.second};
    std::vector<const Values*> members;
    for (const auto& [number, values] : held.members) {
      if (held.is_ensemble) variable.members.push_back(number);
      members.push_back(&values);
    }
    const auto read = [members, cells = grid->cells](const Slice& slice, auto out) {
      const Values& own = *members.at(slice.member);
      const std::size_t first = slice.level * cells + slice.first_cell;
      if (own.floats.empty()) std::copy_n(own.doubles.data() + first, out.size(), out.begin());
      if (!own.floats.empty()) std::copy_n(own.floats.data() + first, out.size(), out.begin());
    };
    variable.read = read;
    if (!held.is_double) variable.read_floats = read;
  }
  return dataset;
}

}  // namespace ensign
