#pragma once

#include <map>
#include <utility>
#include <vector>

#include "cells/findings.hpp"
#include "data/raster.hpp"
#include "report/figures.hpp"

namespace ensign {

/// Keeps a small map of each of the worst few fields, at the level where it is most off.
class WorstMaps {
 public:
  explicit WorstMaps(const Comparison& comparison) : comparison_(comparison) {}

  void add(const CountedTile& tile);
  /// Call it after the field's last tile.
  void end_field(const FieldFinding& finding);
  [[nodiscard]] std::vector<MapPlot> plots() const;

 private:
  void end_level(std::size_t field, std::size_t level);

  const Comparison& comparison_;
  std::map<const Grid*, GridSample> samples_;
  std::vector<float> level_;  // as much of a level as has come
  MapPlot best_;              // of the field in hand
  double best_total_ = -1;
  std::vector<std::pair<double, MapPlot>> worst_;  // with their fields' strengths, descending
};

}  // namespace ensign
