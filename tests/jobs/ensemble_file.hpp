#pragma once

#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "io/netcdf_file.hpp"

/// A file of members, each with T on two levels and PS at the surface, at two times, on 6 x 8 cells.
struct EnsembleFile {
  struct Place {
    std::string variable;
    std::size_t member, time, level, cell;
  };
  static constexpr std::size_t cells = 48;

  std::size_t members = 12;
  std::uint64_t seed = 1;
  std::function<double(double value, const Place&)> change;
  ensign::NetcdfType type = ensign::NetcdfType::float32;
  std::vector<std::string> variables{"T", "PS"};
  std::vector<double> hours{6, 12};
  double first_latitude = -75;
  std::vector<int> regions;  // REGION_MASK, if not empty

  /// Returns the path.
  [[nodiscard]] std::string write(const std::string& path) const {
    const auto file = ensign::NetcdfFile::create(path);
    const auto axis = [&](const std::string& name, const std::vector<double>& values,
                          const std::string& units) {
      file.add_dimension(name, values.size());
      const auto variable = file.add_variable(name, ensign::NetcdfType::float64, {name});
      variable.set("units", units);
      variable.write(values);
    };
    std::vector<double> numbers(members);
    std::iota(numbers.begin(), numbers.end(), 0);
    axis("member", numbers, "1");
    axis("time", hours, "hours since 2000-01-01");
    axis("plev", {850, 500}, "hPa");
    axis("lat", {first_latitude, -45, -15, 15, 45, 75}, "degrees_north");
    axis("lon", {0, 45, 90, 135, 180, 225, 270, 315}, "degrees_east");
    if (!regions.empty())
      file.add_variable("REGION_MASK", ensign::NetcdfType::int32, {"lat", "lon"}).write(regions);
    for (const std::string& name : variables) {
      std::vector<std::string> dimensions{"member", "time", "plev", "lat", "lon"};
      if (name != "T") dimensions.erase(dimensions.begin() + 2);
      file.add_variable(name, type, dimensions).write(values_of(name, name == "T" ? 2 : 1));
    }
    file.close();
    return path;
  }

  [[nodiscard]] std::vector<double> values_of(const std::string& name, std::size_t levels) const {
    ensign::Random random(seed, name);
    std::vector<double> values(members * hours.size() * levels * cells);
    for (std::size_t index = 0; index < values.size(); ++index) {
      const std::size_t layer = index / cells;
      const Place place{name, layer / levels / hours.size(), layer / levels % hours.size(), layer % levels,
                        index % cells};
      values[index] = change ? change(random.normal(), place) : random.normal();
    }
    return values;
  }
};
