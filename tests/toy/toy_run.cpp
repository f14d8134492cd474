#include "toy/toy_run.hpp"

#include <cmath>
#include <functional>
#include <numbers>
#include <vector>

#include "core/random.hpp"
#include "io/netcdf_file.hpp"

namespace {

using ensign::NetcdfFile;
using ensign::NetcdfType;

constexpr std::size_t toy_rows = 12;
constexpr std::size_t toy_columns = 24;

void write_axis(const NetcdfFile& file, const std::string& name, const std::string& units, std::size_t count,
                double first, double step) {
  file.add_dimension(name, count);
  std::vector<double> values(count);
  for (std::size_t index = 0; index < count; ++index)
    values[index] = first + step * static_cast<double>(index);
  const auto axis = file.add_variable(name, NetcdfType::float64, {name});
  axis.set("units", units);
  axis.write(values);
}

struct Cell {
  int hour;
  std::size_t row;
  std::size_t column;
  double noise;
};

void write_field(const NetcdfFile& file, const ToyRun& run, const std::string& name, std::size_t levels,
                 const std::function<double(const Cell&)>& value) {
  if (name == run.without) return;
  std::vector<std::string> dimensions{"time", "lat", "lon"};
  if (levels > 1) dimensions.insert(dimensions.begin() + 1, "lev");
  ensign::Random random(run.seed, name);
  std::vector<double> values;
  for (int hour = 3; hour <= run.hours; hour += 3) {
    for (std::size_t cell = 0; cell < levels * toy_rows * toy_columns; ++cell) {
      values.push_back(
          value({hour, cell / toy_columns % toy_rows, cell % toy_columns, run.amplitude * random.normal()}));
    }
  }
  const auto variable =
      file.add_variable(name, run.floats ? NetcdfType::float32 : NetcdfType::float64, dimensions);
  variable.set("units", std::string(name == "T" ? "K" : "1"));
  variable.write(values);
}

/// Varies with the seed, and sums to zero along each row.
auto zonal_wave(double size) {
  return [size, height = 0.0](const Cell& cell) mutable {
    if (cell.column == 0) height = size + cell.noise;
    return height * std::sin(2 * std::numbers::pi * (static_cast<double>(cell.column) + 0.3) / toy_columns);
  };
}

}  // namespace

double ToyRun::sigma(int levels) const {
  double sum = 0;
  double squares = 0;
  for (std::size_t row = 0; row < toy_rows; ++row) {
    const double weight = std::cos((-82.5 + 15.0 * static_cast<double>(row)) * std::numbers::pi / 180);
    sum += weight;
    squares += weight * weight;
  }
  return amplitude * std::sqrt(squares / (static_cast<double>(toy_columns) * levels)) / sum;
}

std::string ToyRun::write(const std::string& path) const {
  const auto file = NetcdfFile::create(path, NetcdfFile::Layout::classic);
  write_axis(file, "time", "hours since 2000-01-01", static_cast<std::size_t>(hours / 3), 3, 3);
  write_axis(file, "lev", "hPa", 2, 500, 350);
  write_axis(file, "lat", "degrees_north", toy_rows, first_latitude, 15);
  write_axis(file, "lon", "degrees_east", toy_columns, 0, 15);
  write_field(file, *this, "T", 2, [&](const Cell& cell) {
    return 280 + cell.noise + (cell.hour >= shift_from ? shift * sigma(2) : 0) +
           (cell.row < toy_rows / 2 ? -local : local);
  });
  write_field(file, *this, "U", 1, [&](const Cell& cell) {
    return poison != 0 && cell.hour >= shift_from && cell.row == 5 && cell.column == 5
               ? poison
               : 10 + cell.noise + wind_shift * sigma(1);
  });
  write_field(file, *this, "V", 1, [](const Cell& cell) { return -2 + cell.noise; });
  write_field(file, *this, "Q", 1,
              [&](const Cell& cell) { return masked && cell.row == 0 ? NAN : 1 + cell.noise; });
  write_field(file, *this, "mass", 1, [&, wave = zonal_wave(30)](const Cell& cell) mutable {
    return (1000.1 + wave(cell)) * (1 + leak);
  });
  write_field(file, *this, "vort", 1, zonal_wave(1));
  file.close();
  return path;
}
