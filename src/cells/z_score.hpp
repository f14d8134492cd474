#pragma once

#include <cmath>
#include <cstddef>

#include "cells/cell_counter.hpp"
#include "core/on_both.hpp"

namespace ensign {

/// POP-ECT in one cell, whose members lie `stride` apart. Calls `beyond(run)` for each run past the limit.
template <class Value, class Beyond>
ENSIGN_ON_BOTH CellResult z_score_cell(const Value* values, std::size_t stride, std::size_t members,
                                       std::size_t runs, double limit, Beyond beyond) {
  for (std::size_t member = 0; member < members + runs; ++member) {
    if (!std::isfinite(values[member * stride])) return {NAN, 0, 0, 0};
  }
  const double origin = values[0];
  const auto count = static_cast<double>(members);
  double mean = 0;
  for (std::size_t member = 0; member < members; ++member) mean += values[member * stride] - origin;
  mean /= count;
  double squares = 0;
  for (std::size_t member = 0; member < members; ++member) {
    const double anomaly = (values[member * stride] - origin) - mean;
    squares += anomaly * anomaly;
  }
  // PyCECT divides by n too, but passes any value in a cell without spread. Here it may be a few ulps off.
  const double ulp = std::fabs(origin) * (sizeof(Value) == sizeof(float) ? 0x1p-23 : 0x1p-52);
  const double sigma = squares > 0 ? std::sqrt(squares / count) : ulp;
  CellResult result{0, 0, 0, 0};
  double farthest = 0;
  for (std::size_t run = 0; run < runs; ++run) {
    const double anomaly = (values[(members + run) * stride] - origin) - mean;
    const double z = anomaly == 0 ? 0 : std::fmax(-1e30, std::fmin(anomaly / sigma, 1e30));
    if (std::fabs(z) > std::fabs(farthest)) farthest = z;
    if (std::fabs(z) > limit) {
      ++result.candidate;
      beyond(run);
    }
  }
  result.statistic = static_cast<float>(farthest);
  return result;
}

}  // namespace ensign
