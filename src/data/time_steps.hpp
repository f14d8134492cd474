#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/time.hpp"

namespace ensign {

/// One step along a variable's time axis. A start-by-lead layout is flattened into such steps.
struct TimeStep {
  std::optional<DateTime> valid;  // absent where the file gives no date
  std::optional<DateTime> start;  // where the file says when the forecast started
  std::optional<Duration> lead;   // valid - start, or an elapsed time that has no date

  std::optional<std::size_t> number;  // of the model's step, where that is all that is known

  // The axes of a climatology.
  std::optional<int> day_of_year;  // from 1
  std::optional<int> hour;
  std::optional<int> month;   // from 1
  std::optional<int> season;  // 0 to 3: DJF, MAM, JJA, SON

  friend bool operator==(const TimeStep&, const TimeStep&) = default;
};

/// The order of a time axis: by start, then by valid time.
bool precedes(const TimeStep& first, const TimeStep& second);

/// For people: "2025-12-01T06:00:00Z", "2025-12-01T00:00:00Z + 24h", "day 32, hour 6"; or empty.
std::string describe(const TimeStep& step);

/// A list of steps whose copies share their memory: ERA5 has hundreds of variables on a million times.
class TimeSteps {
 public:
  TimeSteps(std::vector<TimeStep> steps = {}) : steps_(std::make_shared<List>(std::move(steps))) {}
  TimeSteps(std::initializer_list<TimeStep> steps) : steps_(std::make_shared<List>(steps)) {}

  operator const std::vector<TimeStep>&() const { return *steps_; }
  [[nodiscard]] std::size_t size() const { return steps_->size(); }
  [[nodiscard]] bool empty() const { return steps_->empty(); }
  [[nodiscard]] auto begin() const { return steps_->cbegin(); }
  [[nodiscard]] auto end() const { return steps_->cend(); }
  [[nodiscard]] const TimeStep& front() const { return steps_->front(); }
  [[nodiscard]] const TimeStep& back() const { return steps_->back(); }
  [[nodiscard]] const TimeStep& at(std::size_t index) const { return steps_->at(index); }
  const TimeStep& operator[](std::size_t index) const { return (*steps_)[index]; }

 private:
  using List = std::vector<TimeStep>;
  std::shared_ptr<const List> steps_;
};

}  // namespace ensign
