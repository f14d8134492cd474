#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/time.hpp"
#include "io/dataset.hpp"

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

/// Where a variable has this time.
std::optional<std::size_t> find_time(const Variable& variable, const OutputTime& time);

/// The times that the user's words pick, in order: the last where there are none. `run` is for messages.
std::vector<OutputTime> choose_times(const std::vector<OutputTime>& axis,
                                     const std::vector<std::string>& words, const std::string& run);

}  // namespace ensign
