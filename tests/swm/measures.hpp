#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "diagnostics.hpp"

/// Of `quantity(point)`, by Gaussian quadrature.
template <class Quantity>
double area_mean(const swm::Sphere& sphere, const swm::State& state, Quantity quantity) {
  const std::vector<swm::Point> points = swm::grid_points(sphere, state);
  double sum = 0;
  for (std::size_t cell = 0; cell < points.size(); ++cell) {
    sum += quantity(points[cell]) * sphere.grid().weights[cell / sphere.columns()];
  }
  return sum / sphere.columns();
}

/// The largest difference of a field from `expected(latitude, longitude)`. NaN if there is one.
template <class Expected>
double largest_error(const swm::Sphere& sphere, const swm::State& state, double swm::Point::*field,
                     Expected expected) {
  const std::vector<swm::Point> points = swm::grid_points(sphere, state);
  auto point = points.begin();
  double largest = 0;
  for (const double latitude : sphere.grid().latitudes) {
    for (const double longitude : sphere.grid().longitudes) {
      const double error = std::abs((*point++).*field - expected(latitude, longitude));
      if (std::isnan(error)) return error;
      largest = std::max(largest, error);
    }
  }
  return largest;
}

/// The root-mean-square difference of two lists, relative to the second.
inline double relative_distance(const std::vector<double>& values, const std::vector<double>& reference) {
  double difference = 0;
  double size = 0;
  for (std::size_t at = 0; at < reference.size(); ++at) {
    difference += std::pow(values.at(at) - reference[at], 2);
    size += std::pow(reference[at], 2);
  }
  return std::sqrt(difference / size);
}
