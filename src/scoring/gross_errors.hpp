#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "scoring/matching.hpp"

namespace ensign {

/// The nearest others of each station, the nearest first.
struct StationNeighbours {
  struct Neighbour {
    std::uint32_t station = 0;
    float kilometres = 0;
  };

  explicit StationNeighbours(const Grid& stations);

  std::vector<std::vector<Neighbour>> of_station;
};

/// Finds observations that cannot be right. It never sees a forecast, so it favours none, and every forecast
/// meets the same observations whenever it is scored.
class GrossErrorCheck {
 public:
  GrossErrorCheck(const NamedField& field, const StationNeighbours& neighbours);

  /// Sets them to NaN, and returns their stations.
  std::vector<std::uint32_t> drop_from(std::span<double> values) const;
  /// "a range check and a comparison with their neighbours"
  [[nodiscard]] std::string in_words() const;

 private:
  [[nodiscard]] bool is_possible(double value) const;
  [[nodiscard]] bool defies_neighbours(std::size_t station, std::span<const double> values) const;

  const StationNeighbours* neighbours_;
  const std::vector<double>* elevations_;
  Conversion to_standard_;  // the units of the limits
  double least_ = -HUGE_VAL;
  double most_ = HUGE_VAL;
  double tolerance_ = 0;  // of the difference from near neighbours; 0 where they are not asked
  double doubling_kilometres_ = 0;
  double lapse_rate_ = 0;
  bool has_marks_ = true;  // for missing values, which lie within its range
};

}  // namespace ensign
