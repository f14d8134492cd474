#include "output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace swm {
namespace {

using ensign::NetcdfFile;
using ensign::NetcdfType;
using ensign::NetcdfVariable;

double in_degrees(double radians) {
  return radians * 180 / std::numbers::pi;
}

/// Edges that give each row its Gaussian weight, so that a reader's area means are the model's own.
std::vector<double> latitude_bounds(const Sphere& sphere) {
  std::vector<double> bounds(2 * sphere.rows());
  double sin_edge = 0;
  for (int row = sphere.hemisphere_rows() - 1; row >= 0; --row) {
    bounds[2 * row + 1] = in_degrees(std::asin(sin_edge));
    sin_edge = row == 0 ? 1 : sin_edge + 2 * sphere.grid().weights[row];
    bounds[2 * row] = in_degrees(std::asin(sin_edge));
  }
  for (int k = 0; k < sphere.rows(); ++k) bounds[bounds.size() - 1 - k] = 0 - bounds[k];
  return bounds;
}

std::string hours_since(const ensign::DateTime& start) {
  return fmt::format("hours since {:04}-{:02}-{:02} {:02}:{:02}:{:02}", start.year, start.month, start.day,
                     start.hour, start.minute, start.second);
}

using Attributes = std::vector<std::pair<std::string, std::string>>;

NetcdfVariable define(const NetcdfFile& file, const std::string& name,
                      const std::vector<std::string>& dimensions, const Attributes& attributes,
                      NetcdfType type = NetcdfType::float64) {
  NetcdfVariable variable = file.add_variable(name, type, dimensions);
  for (const auto& [attribute, text] : attributes) variable.set(attribute, text);
  return variable;
}

void define_times(const NetcdfFile& file, const ensign::DateTime& start) {
  Attributes attributes{
      {"standard_name", "time"}, {"units", hours_since(start)}, {"calendar", "proleptic_gregorian"}};
  file.add_dimension("time", 0);
  define(file, "time", {"time"}, attributes);
  attributes.front().second = "forecast_reference_time";
  define(file, "forecast_reference_time", {}, attributes).write(std::vector{0.0});
}

void define_axis(const NetcdfFile& file, const std::string& name, const std::vector<double>& values,
                 const Attributes& attributes) {
  file.add_dimension(name, values.size());
  define(file, name, {name}, attributes).write(values);
}

void define_grid(const NetcdfFile& file, const Sphere& sphere) {
  const ensign::GridCoordinates axes = axes_of(sphere);
  define_axis(file, "lat", axes.latitudes,
              {{"standard_name", "latitude"}, {"units", "degrees_north"}, {"bounds", "lat_bnds"}});
  file.add_dimension("bnds", 2);
  define(file, "lat_bnds", {"lat", "bnds"}, {}).write(latitude_bounds(sphere));
  define_axis(file, "lon", axes.longitudes, {{"standard_name", "longitude"}, {"units", "degrees_east"}});
}

}  // namespace

ensign::GridCoordinates axes_of(const Sphere& sphere) {
  ensign::GridCoordinates axes{sphere.grid().latitudes};
  std::ranges::transform(axes.latitudes, axes.latitudes.begin(), in_degrees);
  for (int i = 0; i < sphere.columns(); ++i) axes.longitudes.push_back(360.0 * i / sphere.columns());
  return axes;
}

Output::Output(const std::filesystem::path& path, const Sphere& sphere, const OutputHeader& header)
    : file_(NetcdfFile::create(path, NetcdfFile::Layout::classic)) {
  file_.set("Conventions", "CF-1.8");
  file_.set("title", "Global shallow-water model");
  file_.set("source", header.source);
  define_times(file_, header.start);
  std::vector<std::string> dimensions{"time", "lat", "lon"};
  if (header.level) {
    define_axis(file_, "level", {*header.level},
                {{"standard_name", "air_pressure"}, {"units", "hPa"}, {"positive", "down"}});
    dimensions.insert(dimensions.begin() + 1, "level");
  }
  define_grid(file_, sphere);
  for (const OutputField& field : output_fields()) {
    Attributes attributes{
        {"long_name", field.long_name}, {"units", field.units}, {"coordinates", "forecast_reference_time"}};
    if (field.standard_name != nullptr) attributes.emplace_back("standard_name", field.standard_name);
    define(file_, field.name, dimensions, attributes,
           header.doubles ? NetcdfType::float64 : NetcdfType::float32);
  }
}

void Output::append(double hours, const std::vector<Point>& points) {
  file_.variable("time").write(std::vector{hours}, {{records_}, {1}});
  std::vector<double> values(points.size());
  for (int field = 0; field < output_field_count; ++field) {
    const NetcdfVariable variable = file_.variable(output_fields()[field].name);
    ensign::Hyperslab record{.count = variable.shape()};
    record.start.resize(record.count.size());
    record.start[0] = records_;
    record.count[0] = 1;
    std::ranges::transform(points, values.begin(),
                           [&](const Point& point) { return output_value(field, point); });
    variable.write(values, record);
  }
  ++records_;
}

}  // namespace swm
