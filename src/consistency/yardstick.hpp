#pragma once

#include <cstddef>
#include <vector>

#include "core/matrix.hpp"

// Weighs a detected change against one that is already accepted. Sizes are in reference sigma.
namespace ensign {

/// `low` and `high` are each a one-sided 95% bound.
struct Bounded {
  double estimate = 0;
  double low = 0;
  double high = 0;
};

struct LargestShift {
  Bounded size;
  std::size_t column = 0;
};

struct YardstickOptions {
  bool strict = false;              // also fail on any entry of `exceeding`
  std::vector<double> sigma_floor;  // as in ExactOptions
};

struct YardstickResult {
  /// A feature that the candidate surely moves, and not surely less than the yardstick does.
  struct Excess {
    std::size_t column = 0;
    double candidate = 0;  // signed shifts
    double yardstick = 0;
  };
  bool within = false;
  bool smaller = false;    // the candidate's upper bound is below the yardstick's lower bound
  bool stray_run = false;  // one run lies far beyond the yardstick, whatever the mean does; never `within`
  LargestShift candidate;
  LargestShift yardstick;
  Bounded ratio;                  // candidate / yardstick; `high` is infinite if the yardstick's `low` is 0
  std::vector<Excess> exceeding;  // the largest excess first
};

/// The caller checks first that the yardstick is itself detected. Rejects fewer than two runs of either.
YardstickResult weigh_against_yardstick(const Matrix& reference, const Matrix& candidate,
                                        const Matrix& yardstick, const YardstickOptions& options = {});

}  // namespace ensign
