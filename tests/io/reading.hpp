#pragma once

#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "data/dataset.hpp"
#include "ensign/error.hpp"
#include "io/open.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using Values = std::vector<double>;

/// Stands for NaN in expected values, so that lists compare with ==.
constexpr double missing = -7e77;

inline Values without_nan(Values values) {
  for (double& value : values) value = std::isnan(value) ? missing : value;
  return values;
}

inline Values field(const ensign::Variable& variable, const ensign::Slice& slice = {}) {
  Values values(variable.grid->cells);
  variable.read(slice, values);
  return without_nan(values);
}

inline ensign::Variable named(const ensign::Dataset& dataset, const std::string& name) {
  if (const ensign::Variable* variable = dataset.find(name)) return *variable;
  throw std::runtime_error("no variable " + name);
}

inline std::string cdl(const std::string& dimensions, const std::string& variables, const std::string& data) {
  return "netcdf x { dimensions: " + dimensions + " variables: " + variables +
         (data.empty() ? "" : " data: " + data) + " }";
}

inline ensign::Dataset open_cdl(const Scratch& scratch, const std::string& dimensions,
                                const std::string& variables, const std::string& data) {
  return ensign::open_dataset({scratch.netcdf("x.nc", cdl(dimensions, variables, data))});
}

/// The message with which the paths are refused, at opening or at reading the first field.
inline std::string refusal(const std::vector<std::string>& paths, const ensign::OpenOptions& options = {}) {
  try {
    for (const ensign::Variable& variable : ensign::open_dataset(paths, options).variables) field(variable);
  } catch (const ensign::Error& error) {
    return error.what();
  }
  return "accepted";
}

/// Each weight as a share of the whole.
inline Values shares(const ensign::Grid& grid) {
  Values weights = grid.weights;
  const double total = std::reduce(weights.begin(), weights.end());
  for (double& weight : weights) weight /= total;
  return weights;
}

inline auto Near(const Values& expected) {
  return Catch::Matchers::Approx(expected).epsilon(1e-6).margin(1e-12);
}

inline double sine(double degrees) {
  return std::sin(degrees * std::numbers::pi / 180);
}

inline std::string notes_of(const ensign::Dataset& dataset) {
  return std::accumulate(dataset.notes.begin(), dataset.notes.end(), std::string());
}
