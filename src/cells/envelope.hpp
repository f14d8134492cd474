#pragma once

#include <cstdint>
#include <vector>

#include "cells/cell_counter.hpp"

// Holds the candidate's runs to the range of the reference's and control's in each cell, for what ranks
// cannot see: that a difference is only rounding, or that a single run is absurdly far off.
namespace ensign {

/// A single cell's rounding errors do not average out, so it gets so many times the rounding bound of a mean.
inline constexpr double cell_rounding_factor = 4;
/// A value is far off when it lies outside the range by so many times its width, and by more than rounding.
inline constexpr double far_off_ranges = 5;

/// Over the cells that are not NaN in the first member.
struct Envelope {
  struct Run {
    std::uint64_t far_cells = 0;
    double farthest = 0;  // outside the range, in the field's units
  };
  double widest = 0;
  double magnitude = 0;  // the largest absolute value in the range
  std::vector<Run> runs;

  void add(const Envelope& other);
  void serialize(auto& archive) { archive(widest, magnitude, runs); }
};

/// Also gives the candidate the reference's value in each cell where neither varies and they differ by
/// rounding alone. Runs of one model all but never split so, and the tests stay exact. `rounding` is
/// relative.
Envelope hold_to_envelope(const CellPlan& plan, const Tile<float>& tile, double rounding);
Envelope hold_to_envelope(const CellPlan& plan, const Tile<double>& tile, double rounding);

}  // namespace ensign
