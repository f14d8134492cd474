#include "scoring/forecast_times.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace ensign {

std::vector<ForecastStep> forecast_steps(const Dataset& dataset, const Variable& variable,
                                         const std::optional<DateTime>& start, bool analyses) {
  std::vector<ForecastStep> steps;
  for (std::size_t index = 0; index < variable.times.size(); ++index) {
    const TimeStep& time = variable.times[index];
    if (time.day_of_year || time.hour || time.month || time.season) {
      reject(dataset.name, variable.name + " is a climatology, with no dates", "Give it as --climatology");
    }
    if (start && time.start && *start != *time.start) {
      reject(dataset.name,
             fmt::format("it says that it started at {}, not at {}", format_time(*time.start),
                         format_time(*start)),
             "Check which start the model was given");
    }
    const std::optional<DateTime> began = time.start ? time.start
                                          : start    ? start
                                          : analyses ? time.valid
                                                     : variable.times[0].valid;
    ForecastStep step{.index = index, .start = began.value_or(DateTime{}), .dated = began.has_value()};
    step.lead =
        time.valid ? elapsed(step.start, *time.valid, variable.calendar) : time.lead.value_or(Duration{});
    step.valid = time.valid ? *time.valid : advance(step.start, step.lead, variable.calendar);
    if (!time.valid && !time.lead && variable.times.size() > 1) {
      reject(dataset.name, fmt::format("the times of {} have neither dates nor units", variable.name),
             "Give the time axis CF units, such as 'hours since 2025-12-01'");
    }
    if (step.lead < Duration{}) {
      reject(dataset.name,
             fmt::format("its time {} lies before its start, {}", format_time(step.valid),
                         format_time(step.start)),
             "Check the start and the file's time units");
    }
    steps.push_back(step);
  }
  return steps;
}

TruthTimes::TruthTimes(const Variable& truth) : truth_(&truth) {
  for (std::size_t index = 0; index < truth.times.size(); ++index) {
    const TimeStep& time = truth.times[index];
    if (time.valid) {
      overlapping_ = overlapping_ || by_date_.contains(*time.valid);
      by_date_.emplace(*time.valid, index);
    } else if (time.lead) {
      undated_.emplace(*time.lead, index);
    }
  }
}

std::vector<std::size_t> TruthTimes::at(const ForecastStep& step) const {
  if (by_date_.empty() && undated_.empty()) {
    const bool timeless = !step.dated && step.lead == Duration{} && truth_->times.size() == 1;
    return timeless ? std::vector<std::size_t>{0} : std::vector<std::size_t>{};
  }
  if (const auto undated = undated_.find(step.lead); undated != undated_.end()) return {undated->second};
  std::vector<std::size_t> found;
  if (!step.dated) return found;
  for (auto [entry, end] = by_date_.equal_range(step.valid); entry != end; ++entry)
    found.push_back(entry->second);
  std::ranges::stable_sort(found, {}, [&](std::size_t index) {
    const TimeStep& time = truth_->times[index];
    return std::pair(time.start != step.start, time.lead);
  });
  return found;
}

std::string TruthTimes::span() const {
  if (by_date_.empty()) return "no dates";
  return fmt::format("{} to {}", format_time(by_date_.begin()->first), format_time(by_date_.rbegin()->first));
}

}  // namespace ensign
