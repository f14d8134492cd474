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

std::vector<double> toy_axis(std::size_t count, double first, double step) {
  std::vector<double> values(count);
  for (std::size_t index = 0; index < count; ++index)
    values[index] = first + step * static_cast<double>(index);
  return values;
}

void write_axis(const NetcdfFile& file, const std::string& name, const std::string& units,
                const std::vector<double>& values) {
  file.add_dimension(name, values.size());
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

struct ToyField {
  std::string name;
  std::string units;
  std::size_t levels;
  std::vector<double> values;
};

/// Varies with the seed, and sums to zero along each row.
auto zonal_wave(double size) {
  return [size, height = 0.0](const Cell& cell) mutable {
    if (cell.column == 0) height = size + cell.noise;
    return height * std::sin(2 * std::numbers::pi * (static_cast<double>(cell.column) + 0.3) / toy_columns);
  };
}

std::vector<ToyField> toy_fields(const ToyRun& run) {
  std::vector<ToyField> fields;
  const auto add = [&](const std::string& name, std::size_t levels,
                       const std::function<double(const Cell&)>& value) {
    if (name == run.without) return;
    ToyField& field = fields.emplace_back(ToyField{name,
                                                   name != "T"   ? "1"
                                                   : run.celsius ? "degC"
                                                                 : "K",
                                                   levels});
    ensign::Random random(run.seed, name);
    for (int hour = 3; hour <= run.hours; hour += 3) {
      for (std::size_t cell = 0; cell < levels * toy_rows * toy_columns; ++cell) {
        field.values.push_back(value(
            {hour, cell / toy_columns % toy_rows, cell % toy_columns, run.amplitude * random.normal()}));
      }
    }
  };
  add("T", run.levels, [&](const Cell& cell) {
    return 280 + cell.noise + (cell.hour >= run.shift_from ? run.shift * run.sigma(2) : 0) +
           (cell.row < toy_rows / 2 ? -run.local : run.local);
  });
  add("U", 1, [&](const Cell& cell) {
    const bool is_poisoned = run.poison != 0 && cell.hour >= run.shift_from && cell.hour <= run.poison_until;
    return is_poisoned && cell.row == 5 && cell.column == 5 ? run.poison
                                                            : 10 + cell.noise + run.wind_shift * run.sigma(1);
  });
  add("V", 1, [](const Cell& cell) { return -2 + cell.noise; });
  add("Q", 1, [&](const Cell& cell) { return run.masked && cell.row == 0 ? NAN : 1 + cell.noise; });
  add("mass", 1, [&, wave = zonal_wave(30)](const Cell& cell) mutable {
    return (1000.1 + wave(cell)) * (1 + run.leak);
  });
  add("vort", 1, zonal_wave(1));
  if (run.terrain != 0) add("z", 1, [&](const Cell&) { return run.terrain; });
  return fields;
}

}  // namespace

double ToyRun::sigma(int level_count) const {
  double sum = 0;
  double squares = 0;
  for (const double latitude : toy_axis(toy_rows, -82.5, 15)) {
    const double weight = std::cos(latitude * std::numbers::pi / 180);
    sum += weight;
    squares += weight * weight;
  }
  return amplitude * std::sqrt(squares / (static_cast<double>(toy_columns) * level_count)) / sum;
}

std::string ToyRun::write(const std::string& path) const {
  const auto file = NetcdfFile::create(path, NetcdfFile::Layout::classic);
  write_axis(file, "time", "hours since 2000-01-01", toy_axis(static_cast<std::size_t>(hours / 3), 3, 3));
  write_axis(file, "lev", "hPa", toy_axis(levels, 500, 350));
  write_axis(file, "lat", "degrees_north", toy_axis(toy_rows, first_latitude, 15));
  write_axis(file, "lon", "degrees_east", toy_axis(toy_columns, 0, 15));
  for (const ToyField& field : toy_fields(*this)) {
    std::vector<std::string> dimensions{"time", "lat", "lon"};
    if (field.levels > 1) dimensions.insert(dimensions.begin() + 1, "lev");
    const auto variable =
        file.add_variable(field.name, floats ? NetcdfType::float32 : NetcdfType::float64, dimensions);
    variable.set("units", field.units);
    variable.write(field.values);
  }
  file.close();
  return path;
}

ensign::RecordedRun ToyRun::record() const {
  constexpr std::size_t cells = toy_rows * toy_columns;
  ensign::Recorder recorder("seed " + std::to_string(seed),
                            {toy_axis(toy_rows, first_latitude, 15), toy_axis(toy_columns, 0, 15)});
  for (const ToyField& field : toy_fields(*this)) {
    const std::vector<float> narrow(field.values.begin(), field.values.end());
    for (std::size_t first = 0, step = 3; first < narrow.size(); first += field.levels * cells, step += 3) {
      recorder.add(field.name,
                   floats ? ensign::FieldView(&narrow[first], cells, field.levels)
                          : ensign::FieldView(&field.values[first], cells, field.levels),
                   step, field.units);
    }
  }
  return recorder.finish();
}

ToyRun ToyRun::from(const std::vector<std::string>& settings) {
  ToyRun run;
  for (const std::string& setting : settings) {
    const std::string key = setting.substr(0, setting.find('='));
    const std::string text = setting.substr(key.size() + 1);
    const auto set = [&]<class Value>(const char* name, Value& value) {
      if (key == name) value = static_cast<Value>(std::stod(text));
    };
    if (key == "without") run.without = text;
    set("seed", run.seed);
    set("amplitude", run.amplitude);
    set("shift", run.shift);
    set("shift_from", run.shift_from);
    set("wind_shift", run.wind_shift);
    set("local", run.local);
    set("leak", run.leak);
    set("poison", run.poison);
    set("poison_until", run.poison_until);
    set("floats", run.floats);
    set("masked", run.masked);
    set("hours", run.hours);
    set("first_latitude", run.first_latitude);
    set("levels", run.levels);
    set("celsius", run.celsius);
    set("terrain", run.terrain);
  }
  return run;
}
