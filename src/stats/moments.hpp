#pragma once

#include <cstddef>
#include <vector>

#include "core/matrix.hpp"

namespace ensign {

/// A count as a number in a formula.
constexpr double real(std::size_t count) {
  return static_cast<double>(count);
}

/// A column's mean and deviation. The mean stays in two parts, as a spread may be a few ulps of it.
struct Moments {
  double origin = 0;
  double offset = 0;
  double deviation = 0;  // with n - 1

  [[nodiscard]] double mean() const { return origin + offset; }
  [[nodiscard]] double anomaly(double value) const { return (value - origin) - offset; }
  [[nodiscard]] double shift_to(const Moments& other) const { return anomaly(other.origin) + other.offset; }
};

std::vector<Moments> column_moments(const Matrix& values);
/// The same with each deviation raised to its floor, if there are floors, and to an ulp of the mean.
std::vector<Moments> floored_moments(const Matrix& values, const std::vector<double>& sigma_floor);

/// A difference in units of sigma; huge but finite where sigma is 0.
double in_sigma(double difference, double sigma);

/// The columns that vary, each centred and scaled to a sum of squares of 1.
struct UnitColumns {
  std::vector<std::size_t> columns;  // their places in the original
  Matrix values;
};

UnitColumns unit_columns(const Matrix& values);

/// Interpolates linearly, as NumPy does. There must be a value.
double quantile_of(std::vector<double> values, double share);

}  // namespace ensign
