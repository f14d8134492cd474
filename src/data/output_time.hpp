#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/time.hpp"
#include "data/dataset.hpp"

namespace ensign {

struct OutputTime {
  std::optional<DateTime> valid;
  std::optional<Duration> lead;
  std::size_t index = 0;  // on the run's time axis; it identifies a time that has neither of the above
};

/// By all that is known of both.
bool same_time(const OutputTime& a, const OutputTime& b);

/// "6h", "2025-12-01T06:00:00Z" or "step 3".
std::string short_label(const OutputTime& time);
/// The times with both date and lead where known, for a message.
std::string describe(const std::vector<OutputTime>& times);

/// Every time at which any of the variables is written, in order.
std::vector<OutputTime> time_axis(const std::vector<const Variable*>& variables);

OutputTime time_of(const Variable& variable, std::size_t step);
/// Where a variable has this time.
std::optional<std::size_t> find_time(const Variable& variable, const OutputTime& time);

/// The times that the user's words pick. Streams of output end at different times, so "last", which is the
/// default, stands for each variable's own.
class TimeChoice {
 public:
  /// Rejects a word that picks no time of the axis. `run` is for messages.
  TimeChoice(const std::vector<OutputTime>& axis, const std::vector<std::string>& words,
             const std::string& run);

  [[nodiscard]] bool holds(const OutputTime& time, bool is_last_of_variable) const;
  /// Those of the axis, in order.
  [[nodiscard]] const std::vector<OutputTime>& times() const { return times_; }

 private:
  std::vector<OutputTime> times_;
  bool all_ = false;
  bool last_ = false;
};

bool holds_time(const std::vector<OutputTime>& times, const OutputTime& time);

}  // namespace ensign
