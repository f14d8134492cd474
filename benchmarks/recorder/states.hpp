#pragma once

#include <fmt/core.h>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <string>
#include <vector>
#include "core/random.hpp"
#include "ensign/recorder.hpp"

// The grids and arrays on which the recorder is timed. Each state takes 532 MB, whatever its type.

namespace rates {

inline constexpr std::size_t rows = 721;
inline constexpr std::size_t columns = 1440;
inline constexpr std::size_t cells = rows * columns;
inline constexpr std::size_t state_bytes = 128 * cells * sizeof(float);

struct NamedGrid {
  std::string name;
  ensign::GridCoordinates coordinates;
};

/// The unstructured grid is the hardest: its cells come in no order at all.
inline std::vector<NamedGrid> grids() {
  ensign::GridCoordinates regular;
  for (std::size_t row = 0; row < rows; ++row)
    regular.latitudes.push_back(90 - 0.25 * static_cast<double>(row));
  for (std::size_t column = 0; column < columns; ++column)
    regular.longitudes.push_back(0.25 * static_cast<double>(column));
  ensign::GridCoordinates scattered{.areas = std::vector<double>(cells, 1)};
  ensign::Random random(1);
  for (std::size_t cell = 0; cell < cells; ++cell) {
    scattered.latitudes.push_back(std::asin(random.symmetric()) * 180 / std::numbers::pi);
    scattered.longitudes.push_back(180 * random.symmetric());
  }
  return {{"regular", regular}, {"unstructured", scattered}};
}

inline ensign::FieldView levels_last(ensign::FieldView field) {
  field.cell_stride = field.levels;
  field.level_stride = 1;
  return field;
}

inline void print_row(const std::string& what, double plain_ms, double recorder_ms) {
  fmt::print("| {} | {:.3g} ms | {:.3g} ms | {:.2f} |\n", what, plain_ms, recorder_ms,
             recorder_ms / plain_ms);
}

void print_gpu_rates();

}  // namespace rates
