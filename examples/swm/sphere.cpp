#include "sphere.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "elementary.hpp"

namespace swm {
namespace {

/// The fewest that avoid aliasing, give an even number of rows, and have no prime factor above 3.
int columns_for(int truncation) {
  for (int columns = (3 * truncation + 4) / 4 * 4;; columns += 4) {
    int rest = columns;
    while (rest % 2 == 0) rest /= 2;
    while (rest % 3 == 0) rest /= 3;
    if (rest == 1) return columns;
  }
}

/// The Legendre polynomial of a latitude's sine, and its derivative by latitude.
std::pair<double, double> polynomial_and_slope(int degree, double latitude) {
  const double x = sine(latitude);
  double lower = 1;
  double value = x;
  for (int n = 2; n <= degree; ++n)
    lower = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * lower) / n);
  return {value, degree * (lower - x * value) / cosine(latitude)};
}

Map gaussian_grid(int columns) {
  const int rows = columns / 2;
  Map grid{.latitudes = std::vector<double>(rows),
           .weights = std::vector<double>(rows),
           .values = std::vector<double>(rows * columns)};
  for (int column = 0; column < columns; ++column)
    grid.longitudes.push_back(2 * std::numbers::pi * column / columns);
  for (int row = 0; row < rows / 2; ++row) {
    double latitude = std::numbers::pi * (0.5 - (row + 0.75) / (rows + 0.5));
    for (int newton_step = 0; newton_step < 6; ++newton_step) {
      const auto [value, slope] = polynomial_and_slope(rows, latitude);
      latitude -= value / slope;
    }
    const double slope = polynomial_and_slope(rows, latitude).second;
    grid.latitudes[row] = latitude;
    grid.latitudes[rows - 1 - row] = -latitude;
    grid.weights[row] = grid.weights[rows - 1 - row] = 1 / (slope * slope);
  }
  return grid;
}

}  // namespace

double coupling(int m, int n) {
  return n == m ? 0 : std::sqrt((n * n - m * m) / (4.0 * n * n - 1));
}

Sphere::Sphere(int truncation) : truncation_(truncation), grid_(gaussian_grid(columns_for(truncation))) {
  for (int m = 0; m <= truncation; ++m) {
    for (int n = m; n <= truncation + 1; ++n) couplings_.push_back(coupling(m, n));
  }
}

std::vector<double> Sphere::legendre(double latitude) const {
  const double sin_latitude = sine(latitude);
  const double cos_latitude = cosine(latitude);
  std::vector<double> values(modes());
  double sectoral = 1;
  for (int m = 0; m <= truncation_ && sectoral > 1e-250; ++m) {
    double lower = 0;
    values[mode(m, m)] = sectoral;
    for (int k = mode(m, m); k < mode(m, truncation_ + 1); ++k) {
      values[k + 1] = (sin_latitude * values[k] - couplings_[k] * lower) / couplings_[k + 1];
      lower = values[k];
    }
    sectoral *= cos_latitude * std::sqrt((2 * m + 3.0) / (2 * m + 2.0));
  }
  return values;
}

}  // namespace swm
