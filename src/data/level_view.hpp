#pragma once

#include <cstddef>
#include <span>

namespace ensign {

/// A field of floats or of doubles, read as doubles. An empty view reads as zero everywhere.
struct LevelView {
  LevelView() = default;
  LevelView(std::span<const float> values) : floats(values.data()), size(values.size()) {}
  LevelView(std::span<const double> values) : doubles(values.data()), size(values.size()) {}

  double operator[](std::size_t cell) const {
    return floats != nullptr ? floats[cell] : doubles != nullptr ? doubles[cell] : 0;
  }

  const float* floats = nullptr;
  const double* doubles = nullptr;
  std::size_t size = 0;
};

}  // namespace ensign
