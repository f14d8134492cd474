#pragma once

#include <optional>
#include <string_view>

#include "core/time.hpp"

namespace ensign {

/// How numbers stand for dates.
struct TimeUnits {
  enum class Counts { seconds, months, day_digits, month_digits };
  Counts counts = Counts::seconds;
  double step = 1;  // seconds or months to the unit
  DateTime epoch;
  Calendar calendar = Calendar::standard;

  /// To the nearest second. Absent for a number that stands for no date.
  [[nodiscard]] std::optional<DateTime> date(double value) const;
};

/// Whether a label is meant as a date's units, however well it is written.
bool is_date_label(std::string_view label);

/// "hours since 1900-01-01 00:00:00.0", "months since 1960-1", or ICON's "day as %Y%m%d.%f".
std::optional<TimeUnits> parse_time_units(std::string_view label, Calendar calendar);

/// The seconds in "hours", "d" or "nanoseconds".
std::optional<double> seconds_in(std::string_view unit);

}  // namespace ensign
