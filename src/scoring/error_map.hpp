#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

#include "data/grid.hpp"
#include "data/level_view.hpp"
#include "scoring/sums.hpp"

namespace ensign {

/// Sums squared errors at the cells nearest to the pixels of a small raster.
class ErrorSampler {
 public:
  /// The grid must have positions.
  ErrorSampler(const Grid& grid, const Series& series, Duration lead);

  /// Safe to call from several threads.
  void add(LevelView forecast, LevelView truth);
  /// For each pixel, the sum and then the count.
  [[nodiscard]] std::vector<double>& sums() { return sums_; }
  [[nodiscard]] ErrorMap map() const;

 private:
  ErrorMap frame_;
  std::vector<std::size_t> cells_;
  std::vector<double> sums_;
  std::mutex guard_;
};

}  // namespace ensign
