#include "scoring/window_mean.hpp"

#include <cmath>

namespace ensign {
namespace {

void add_scaled(DaySums& total, const DaySums& more, double factor) {
  for (std::size_t cell = 0; cell < total.sums.size(); ++cell) {
    total.sums[cell] += factor * more.sums[cell];
    total.counts[cell] += factor * more.counts[cell];
  }
}

// Days of an endless run of years; the latest are kept if all of a window fit.
class DayCache {
 public:
  DayCache(int days, std::size_t slots, std::size_t cells, const std::function<void(int, DaySums&)>& sum_day)
      : days_(days), cells_(cells), sum_day_(sum_day), held_(slots, -1), slots_(slots) {}

  const DaySums& at(int day) {
    const int since_last_year = day + days_;
    const std::size_t slot = static_cast<std::size_t>(since_last_year) % slots_.size();
    if (held_[slot] != since_last_year) {
      slots_[slot].sums.assign(cells_, 0);
      slots_[slot].counts.assign(cells_, 0);
      sum_day_(since_last_year % days_, slots_[slot]);
      held_[slot] = since_last_year;
    }
    return slots_[slot];
  }

 private:
  int days_;
  std::size_t cells_;
  const std::function<void(int, DaySums&)>& sum_day_;
  std::vector<int> held_;
  std::vector<DaySums> slots_;
};

}  // namespace

// A triangle's second difference is three points, so moving the window on takes three days' sums.
void window_means(int days, int reach, std::size_t cells, std::size_t cache_bytes,
                  const std::function<void(int day, DaySums&)>& sum_day,
                  const std::function<void(int day, std::span<const double>)>& take) {
  const std::size_t window = 2 * reach + 1;
  DayCache cache(days, window * 2 * cells * sizeof(double) <= cache_bytes ? window : 1, cells, sum_day);
  DaySums weighted{std::vector<double>(cells), std::vector<double>(cells)};
  DaySums slope = weighted;  // from this day's window to the next
  for (int day = 1 - reach; day <= reach; ++day) {
    add_scaled(weighted, cache.at(day), reach - std::abs(day));
    add_scaled(slope, cache.at(day), day > 0 ? 1 : -1);
  }
  std::vector<double> mean(cells);
  for (int day = 0; day < days; ++day) {
    if (day > 0) {
      add_scaled(weighted, slope, 1);
      add_scaled(slope, cache.at(day - reach), 1);
      add_scaled(slope, cache.at(day), -2);
      add_scaled(slope, cache.at(day + reach), 1);
    }
    for (std::size_t cell = 0; cell < cells; ++cell) {
      mean[cell] = weighted.counts[cell] > 0 ? weighted.sums[cell] / weighted.counts[cell] : NAN;
    }
    take(day, mean);
  }
}

}  // namespace ensign
