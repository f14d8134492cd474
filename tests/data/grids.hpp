#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "data/grid.hpp"

inline std::vector<double> evenly(double first, double last, double step) {
  std::vector<double> values(std::lround((last - first) / step) + 1);
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = first + step * static_cast<double>(at);
  return values;
}

inline double sin_degrees(double angle) {
  return std::sin(angle * std::numbers::pi / 180);
}

/// With rows at the poles.
inline ensign::Grid global_grid(double step) {
  return ensign::rectilinear_grid(evenly(-90, 90, step), evenly(0, 360 - step, step));
}

/// Cells of equal area along a Fibonacci spiral.
inline ensign::Grid spiral_mesh(std::size_t cells) {
  ensign::Grid mesh{.kind = ensign::GridKind::unstructured,
                    .cells = cells,
                    .weights = std::vector(cells, 1.0),
                    .weight_source = "area"};
  for (std::size_t cell = 0; cell < cells; ++cell) {
    mesh.cell_latitudes.push_back(std::asin((2 * double(cell) + 1) / double(cells) - 1) * 180 /
                                  std::numbers::pi);
    mesh.cell_longitudes.push_back(std::fmod(double(cell) * 360 / std::numbers::phi, 360));
  }
  return mesh;
}

template <class Function>
std::vector<double> sampled(const ensign::Grid& grid, Function at) {
  std::vector<double> values(grid.cells);
  for (std::size_t cell = 0; cell < grid.cells; ++cell)
    values[cell] = at(grid.latitude(cell), grid.longitude(cell));
  return values;
}

inline double smooth_field(double latitude, double longitude) {
  return 2 + sin_degrees(latitude) + sin_degrees(90 - latitude) * sin_degrees(longitude + 30);
}
