#include "io/cf/time_units.hpp"

#include <cmath>

#include "core/text.hpp"
#include "units/units.hpp"

namespace ensign {
namespace {

constexpr double most_seconds = 3e13;  // about a million years

Duration whole_seconds(double seconds) {
  return Duration(std::llround(seconds));
}

DateTime first_of_month(int year, long long months_on) {
  const long long years = months_on / 12 - (months_on % 12 < 0 ? 1 : 0);
  return {year + static_cast<int>(years), static_cast<int>(months_on - 12 * years) + 1, 1};
}

// Calendar months, as cdo counts them. UDUNITS' month of 30.44 days is never what a file means.
DateTime months_after(const DateTime& epoch, double months, Calendar calendar) {
  const auto whole = static_cast<long long>(std::floor(months));
  const DateTime begins = first_of_month(epoch.year, epoch.month - 1 + whole);
  const Duration length = elapsed(begins, first_of_month(epoch.year, epoch.month + whole), calendar);
  Duration into_month = elapsed({epoch.year, epoch.month, 1}, epoch, calendar);
  while (into_month >= length) into_month -= std::chrono::days(1);
  const double fraction = months - static_cast<double>(whole);
  return advance(begins, into_month + whole_seconds(fraction * static_cast<double>(length.count())),
                 calendar);
}

}  // namespace

std::optional<DateTime> TimeUnits::date(double value) const {
  const double scaled = value * step;
  if (!(std::abs(scaled) < (counts == Counts::seconds ? most_seconds : counts == Counts::months ? 1e7 : 2e9)))
    return {};
  if (counts == Counts::seconds) return advance(epoch, whole_seconds(scaled), calendar);
  if (counts == Counts::months) return months_after(epoch, scaled, calendar);
  const int digits = static_cast<int>(scaled);
  const DateTime day = counts == Counts::day_digits
                           ? DateTime{digits / 10000, digits / 100 % 100, digits % 100}
                           : DateTime{digits / 100, digits % 100, 1};
  if (!exists(day, calendar)) return {};
  if (counts == Counts::month_digits) return months_after(day, scaled - digits, calendar);
  return advance(day, whole_seconds((scaled - digits) * 86400), calendar);
}

bool is_date_label(std::string_view label) {
  const std::string lower = lowercase(label);
  return lower.find(" since ") != std::string::npos || lower.find(" as %y") != std::string::npos;
}

std::optional<double> seconds_in(std::string_view unit) {
  // Months and years have no fixed length, whatever UDUNITS takes for them.
  const std::optional<Conversion> conversion = find_conversion(lowercase(unit), "s");
  return conversion && conversion->scale <= 7 * 86400 ? std::optional(conversion->scale) : std::nullopt;
}

std::optional<TimeUnits> parse_time_units(std::string_view label, Calendar calendar) {
  const std::string lower = lowercase(trimmed(label));
  TimeUnits units{.calendar = calendar};
  if (lower.starts_with("day as %y%m%d") || lower.starts_with("month as %y%m")) {
    units.counts = lower.starts_with("day") ? TimeUnits::Counts::day_digits : TimeUnits::Counts::month_digits;
    return units;
  }
  const std::size_t since = lower.find(" since ");
  if (since == std::string::npos) return {};
  std::string origin(trimmed(std::string_view(lower).substr(since + 7)));
  std::optional<DateTime> epoch = parse_time(origin, calendar);
  for (int missing = 0; missing < 2 && !epoch && origin.size() <= 7; ++missing)
    epoch = parse_time(origin += "-1", calendar);
  if (!epoch) return {};
  units.epoch = *epoch;

  std::string unit(trimmed(std::string_view(lower).substr(0, since)));
  if (const std::optional<double> seconds = seconds_in(unit)) {
    units.step = *seconds;
    return units;
  }
  if (unit.ends_with('s')) unit.pop_back();
  if (unit == "common_year") {
    units.step = 365 * 86400.0;
    return units;
  }
  if (unit != "month" && unit != "year" && unit != "yr") return {};
  units.counts = TimeUnits::Counts::months;
  units.step = unit == "month" ? 1 : 12;
  return units;
}

}  // namespace ensign
