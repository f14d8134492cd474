#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace ensign {

/// For each cell, the sum of the valid values and their number.
struct DaySums {
  std::vector<double> sums;
  std::vector<double> counts;
};

/// The mean over a triangular window round each day of a cyclic year. A day `d` away weighs `reach - |d|`,
/// as in WeatherBench 2. `sum_day` adds a day's fields to zeroed sums. `take` gets each day's mean, NaN
/// where the window holds no value. Memory is a few fields, and up to `cache_bytes` to sum each day once.
void window_means(int days, int reach, std::size_t cells, std::size_t cache_bytes,
                  const std::function<void(int day, DaySums&)>& sum_day,
                  const std::function<void(int day, std::span<const double>)>& take);

}  // namespace ensign
