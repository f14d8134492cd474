#include "scoring/error_map.hpp"

#include <cmath>
#include <numeric>

#include "data/raster.hpp"

namespace ensign {

ErrorSampler::ErrorSampler(const Grid& grid, const Series& series, Duration lead) {
  const SeriesKey key{series.key.variable, series.key.level, lead, "", series.key.observed};
  if (grid.stations) {
    frame_ = {.key = key, .units = series.units};
    cells_.resize(grid.cells);
    std::iota(cells_.begin(), cells_.end(), 0);
    for (const std::size_t station : cells_) {
      frame_.latitudes.push_back(grid.latitude(station));
      frame_.longitudes.push_back(grid.longitude(station));
    }
  } else {
    GridSample sample = sample_for_map(grid);
    const Extent& box = sample.extent;
    frame_ = {key, series.units, box.west, box.east, box.south, box.north, sample.columns};
    cells_ = std::move(sample.cells);
  }
  sums_.resize(2 * cells_.size());
}

void ErrorSampler::add(LevelView forecast, LevelView truth) {
  const std::lock_guard lock(guard_);
  for (std::size_t pixel = 0; pixel < cells_.size(); ++pixel) {
    if (cells_[pixel] == no_cell) continue;
    const double error = forecast[cells_[pixel]] - truth[cells_[pixel]];
    if (std::isnan(error)) continue;
    sums_[2 * pixel] += error * error;
    ++sums_[2 * pixel + 1];
  }
}

ErrorMap ErrorSampler::map() const {
  ErrorMap map = frame_;
  for (std::size_t pixel = 0; pixel < cells_.size(); ++pixel) {
    // Rounded to float, so that the order in which threads added does not show.
    map.values.push_back(static_cast<float>(std::sqrt(sums_[2 * pixel] / sums_[2 * pixel + 1])));
  }
  return map;
}

}  // namespace ensign
