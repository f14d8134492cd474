#include "jobs/field_file.hpp"

#include "io/netcdf_file.hpp"

double weather(const FieldPoint& point) {
  return sin_degrees(90 - point.latitude) *
         sin_degrees(2 * point.longitude + point.latitude - 1.3 * point.valid());
}

std::string FieldFile::write(const std::string& path) const {
  using namespace ensign;
  struct Axis {
    std::string name;
    std::string units;
    const std::vector<double>* values;
    double FieldPoint::*coordinate;
  };
  std::vector<Axis> axes{{"time", "hours since 2025-12-01", &starts, &FieldPoint::start},
                         {"step", "hours", &leads, &FieldPoint::lead},
                         {"number", "1", &members, &FieldPoint::member},
                         {"level", level_units, &levels, &FieldPoint::level},
                         {"latitude", "degrees_north", &latitudes, &FieldPoint::latitude},
                         {"longitude", "degrees_east", &longitudes, &FieldPoint::longitude}};
  std::erase_if(axes, [](const Axis& axis) { return axis.values->empty(); });
  const NetcdfFile file = NetcdfFile::create(path);
  std::vector<std::string> dimensions;
  std::vector<FieldPoint> points(1);
  for (const Axis& axis : axes) {
    file.add_dimension(dimensions.emplace_back(axis.name), axis.values->size());
    const NetcdfVariable coordinate = file.add_variable(axis.name, NetcdfType::float64, {axis.name});
    coordinate.set("units", axis.units);
    coordinate.write(*axis.values);
    for (FieldPoint point : std::exchange(points, {})) {
      for (const double value : *axis.values) {
        point.*axis.coordinate = value;
        points.push_back(point);
      }
    }
  }
  for (const FileVariable& variable : variables) {
    std::vector<double> values(points.size());
    std::transform(points.begin(), points.end(), values.begin(), variable.value);
    const NetcdfVariable stored = file.add_variable(variable.name, NetcdfType::float64, dimensions);
    if (!variable.units.empty()) stored.set("units", variable.units);
    stored.write(values);
  }
  file.close();
  return path;
}

FieldFile forecast_file(const std::function<double(const FieldPoint&)>& error) {
  FieldFile file{.starts = evenly(0, 72, 24), .leads = {24, 48}};
  file.variables[0].value = [error](const FieldPoint& point) {
    return FileVariable().value(point) + error(point);
  };
  return file;
}

nlohmann::json run_json(const Scratch& scratch, const std::string& arguments, int status) {
  const Scratch::Ran ran = scratch.shell("ensign " + arguments + " --json -");
  INFO(arguments << "\n" << ran.err << ran.out.substr(0, 600));
  REQUIRE(ran.status == status);
  return nlohmann::json::parse(ran.out);
}

std::string refusal(const Scratch& scratch, const std::string& arguments) {
  return run_json(scratch, arguments, 2).at("message");
}

nlohmann::json row_with(const nlohmann::json& rows, const nlohmann::json& key) {
  std::vector<nlohmann::json> found;
  for (const nlohmann::json& row : rows) {
    nlohmann::json with_key = row;
    with_key.update(key);
    if (with_key == row) found.push_back(row);
  }
  INFO(key.dump());
  REQUIRE(found.size() == 1);
  return found.front();
}

double number(const nlohmann::json& value) {
  return value.get<double>();
}
