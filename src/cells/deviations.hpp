#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "cells/cell_counter.hpp"

// Measures how far each run lies from the members' median, at its worst cell. The members are the accepted
// runs that take part in the verdict.
namespace ensign {

/// The cell in which a run deviates most; of several, the first.
struct Peak {
  double size = 0;
  std::size_t cell = 0;  // in the field, numbered level by level
  double value = 0;
  double low = 0;  // the members' range there
  double high = 0;
};

/// Over the cells that are not NaN in the first member. All are maxima or counts, so any split into tiles
/// and any order of adding gives the same.
struct Deviations {
  double lowest = 0;  // of the members' values and 0
  double highest = 0;
  double widest = 0;       // of the members' ranges
  bool has_zeros = false;  // whether a cell's range ends at exactly 0
  /// By pooled run, in the plan's order.
  std::vector<Peak> absolute;  // in the field's units
  std::vector<Peak> relative;  // in ranges of the other members, over the cells in which those differ
  /// Cells that are not zero in exactly as many pooled runs as the candidate has.
  std::uint64_t split_cells = 0;
  /// Of those in which these are the candidate's runs; measured in its first run.
  Peak only_candidate;

  [[nodiscard]] double magnitude() const { return std::max(-lowest, highest); }
  void add(const Deviations& other);
  void serialize(auto& archive) {
    archive(lowest, highest, widest, has_zeros, absolute, relative, split_cells, only_candidate);
  }
};

/// `first` is the tile's first cell in its field. `rounding` is relative, and widens each range.
Deviations measure_deviations(const CellPlan& plan, const Tile<float>& tile, std::size_t first,
                              double rounding);
Deviations measure_deviations(const CellPlan& plan, const Tile<double>& tile, std::size_t first,
                              double rounding);

}  // namespace ensign
