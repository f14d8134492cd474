#pragma once

#include <cstddef>
#include <span>

namespace ensign {

/// A field of floats or of doubles, read as doubles. An empty view reads as zero everywhere.
struct FieldView {
  FieldView() = default;
  FieldView(std::span<const float> values) : floats(values.data()), size(values.size()) {}
  FieldView(std::span<const double> values) : doubles(values.data()), size(values.size()) {}

  double operator[](std::size_t cell) const {
    return floats != nullptr ? floats[cell] : doubles != nullptr ? doubles[cell] : 0;
  }

  const float* floats = nullptr;
  const double* doubles = nullptr;
  std::size_t size = 0;
};

}  // namespace ensign
