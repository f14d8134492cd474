#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "data/grids.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

/// Where and when a value is. Hours count from 2025-12-01.
struct FieldPoint {
  double start = 0;
  double lead = 0;
  double member = 0;
  double level = 500;  // in the file's units
  double latitude = 0;
  double longitude = 0;

  [[nodiscard]] double valid() const { return start + lead; }
};

/// A pattern of size 1 that drifts with the hours.
double weather(const FieldPoint& point);

struct FileVariable {
  std::string name = "z";
  std::string units = "m**2 s**-2";
  std::function<double(const FieldPoint&)> value = [](const FieldPoint& point) {
    return 55000 + 500 * weather(point);
  };
};

/// A NetCDF file to be written. An empty axis is left out; with no lead times it holds analyses.
struct FieldFile {
  std::vector<double> starts = evenly(0, 240, 24);
  std::vector<double> leads;
  std::vector<double> members;
  std::vector<double> levels{500};
  std::string level_units = "hPa";
  std::vector<double> latitudes = evenly(-90, 90, 15);
  std::vector<double> longitudes = evenly(0, 345, 15);
  std::vector<FileVariable> variables{FileVariable{}};

  /// Returns the path.
  std::string write(const std::string& path) const;
};

/// Forecasts from four days, of the default truth plus `error`.
FieldFile forecast_file(const std::function<double(const FieldPoint&)>& error = [](const FieldPoint&) {
  return 10;
});

/// Runs `ensign ARGUMENTS --json -`, and requires that exit status.
nlohmann::json run_json(const Scratch& scratch, const std::string& arguments, int status = 0);
/// The message of a command that must end with status 2.
std::string refusal(const Scratch& scratch, const std::string& arguments);
/// The one row that has every field of `key`.
nlohmann::json row_with(const nlohmann::json& rows, const nlohmann::json& key);
double number(const nlohmann::json& value);
