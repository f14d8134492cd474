#include "data/time_steps.hpp"

#include <fmt/core.h>

#include <array>
#include <tuple>

#include "core/text.hpp"

namespace ensign {

bool precedes(const TimeStep& first, const TimeStep& second) {
  const auto key = [](const TimeStep& step) {
    return std::tie(step.start, step.valid, step.lead, step.season, step.month, step.day_of_year, step.hour);
  };
  return key(first) < key(second);
}

std::string describe(const TimeStep& step) {
  if (step.start && step.lead) return format_time(*step.start) + " + " + format_duration(*step.lead);
  if (step.valid) return format_time(*step.valid);
  std::vector<std::string> parts;
  if (step.lead) parts.push_back(format_duration(*step.lead));
  if (step.season) parts.emplace_back(std::array{"DJF", "MAM", "JJA", "SON"}.at(*step.season));
  if (step.month) parts.push_back(fmt::format("month {}", *step.month));
  if (step.day_of_year) parts.push_back(fmt::format("day {}", *step.day_of_year));
  if (step.hour) parts.push_back(fmt::format("hour {}", *step.hour));
  return join(parts, ", ");
}

}  // namespace ensign
