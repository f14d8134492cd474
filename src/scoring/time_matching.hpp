#pragma once

#include "scoring/plan.hpp"

namespace ensign {

/// Finds for each step of one forecast's field the truth of the same time, or of the same period.
class TimeMatcher {
 public:
  /// It points to `forecast`, `truth` and into `cache`.
  TimeMatcher(const FieldSource& forecast, const std::vector<ForecastStep>& steps, const FieldSource& truth,
              bool same_period, PlanCache& cache);

  /// Why no step can be scored; empty where they can.
  [[nodiscard]] const std::string& conflict() const { return conflict_; }
  /// A sum at its own start is over no time.
  [[nodiscard]] bool is_empty(const ForecastStep& step) const;

  struct Match {
    TimePick forecast;
    TimePick truth;
    Duration length{};  // of the period; zero where it is unknown
    DateTime typical;   // for the climatology: the middle of a mean, and else the valid time
  };

  [[nodiscard]] std::optional<Match> match(const ForecastStep& step) const;
  /// The truth at `end`, or over the period of this length that ends then.
  [[nodiscard]] std::optional<TimePick> truth_until(const ForecastStep& end, Duration length) const;
  /// How periods of this length were matched, as a sentence. Empty for instants.
  [[nodiscard]] std::string note(Duration length) const;
  /// Why, if the truth has the times and yet none of the periods.
  [[nodiscard]] std::string mismatch() const;

 private:
  [[nodiscard]] std::optional<TimePick> forecast_over(const Interval& interval, const DateTime& start) const;
  [[nodiscard]] std::optional<TimePick> truth_over(const Interval& interval, const DateTime& start) const;

  const FieldSource& forecast_;
  const FieldSource& truth_;
  TimeSteps steps_;
  Periods own_;
  const Periods& theirs_;
  const TruthTimes& truth_times_;
  bool by_periods_ = false;
  std::string conflict_;
};

const TruthTimes& times_of(const Variable& truth, PlanCache& cache);

}  // namespace ensign
