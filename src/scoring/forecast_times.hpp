#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "data/dataset.hpp"

// Which step of the truth a step of a forecast is scored against.
namespace ensign {

struct ForecastStep {
  std::size_t index = 0;  // along the variable's time axis
  DateTime start;
  Duration lead{};
  DateTime valid;
  bool dated = true;  // otherwise only `lead` is known
};

/// `start` is when the forecast is known to have started. With `analyses`, a step that names no start is one.
std::vector<ForecastStep> forecast_steps(const Dataset& dataset, const Variable& variable,
                                         const std::optional<DateTime>& start, bool analyses);

class TruthTimes {
 public:
  explicit TruthTimes(const Variable& truth);

  /// The truth's steps for the forecast's valid time, the best first. Where the truth is made of forecasts
  /// that is the one with the same start, and then the one with the shortest lead.
  [[nodiscard]] std::vector<std::size_t> at(const ForecastStep& step) const;
  [[nodiscard]] bool has_overlapping_forecasts() const { return overlapping_; }
  /// "2025-12-01T00:00:00Z to 2026-02-28T18:00:00Z"
  [[nodiscard]] std::string span() const;

 private:
  const Variable* truth_;
  std::multimap<DateTime, std::size_t> by_date_;
  std::map<Duration, std::size_t> undated_;
  bool overlapping_ = false;
};

}  // namespace ensign
