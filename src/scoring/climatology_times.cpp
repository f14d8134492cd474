#include "scoring/climatology_times.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/error.hpp"

namespace ensign {
namespace {

constexpr int leap_day = 229;  // as month * 100 + day

int season_of(int month) {
  return month % 12 / 3;
}

}  // namespace

int day_of_year(const DateTime& time, Calendar calendar) {
  return 1 + static_cast<int>(elapsed({time.year, 1, 1}, time, calendar) / std::chrono::days(1));
}

ClimatologyTimes::Cycle ClimatologyTimes::cycle_of(const Variable& variable) {
  const TimeStep& first = variable.times[0];
  if (first.day_of_year) return Cycle::day_of_year;
  if (first.month) return Cycle::month;
  if (first.season) return Cycle::season;
  if (!first.valid) return variable.times.size() == 12 && !first.hour ? Cycle::month : Cycle::none;
  std::set<int> dates;
  std::set<int> months;
  std::set<int> seasons;
  for (const TimeStep& step : variable.times) {
    const DateTime time = step.valid.value_or(DateTime{});
    dates.insert(time.month * 100 + time.day);
    months.insert(time.month);
    seasons.insert(season_of(time.month));
  }
  if (dates.size() == 1) return Cycle::none;
  if (dates.size() == 4 && seasons.size() == 4) return Cycle::season;
  return dates.size() == months.size() ? Cycle::month : Cycle::date;
}

ClimatologyTimes::ClimatologyTimes(const Dataset& dataset, const Variable& variable)
    : name_(dataset.name), cycle_(cycle_of(variable)) {
  for (std::size_t index = 0; index < variable.times.size(); ++index) {
    const TimeStep& step = variable.times[index];
    const int place = step.day_of_year         ? *step.day_of_year
                      : step.month             ? *step.month
                      : step.season            ? *step.season
                      : step.valid             ? place_of(*step.valid, variable.calendar)
                      : cycle_ == Cycle::month ? static_cast<int>(index) + 1
                                               : 0;
    const int hour = step.hour ? *step.hour : step.valid ? step.valid->hour : 0;
    if (!steps_[place].emplace(hour, index).second) {
      reject(name_,
             fmt::format("{} is a series, not a climatology: a time of year comes twice", variable.name),
             "Make a climatology of it with `ensign climatology`");
    }
  }
}

int ClimatologyTimes::place_of(const DateTime& time, Calendar calendar) const {
  switch (cycle_) {
    case Cycle::season: return season_of(time.month);
    case Cycle::month: return time.month;
    case Cycle::date: return time.month * 100 + time.day;
    case Cycle::day_of_year: return day_of_year(time, calendar);
    case Cycle::none: break;
  }
  return 0;
}

std::size_t ClimatologyTimes::at(const DateTime& time, Calendar calendar) const {
  const int place = place_of(time, calendar);
  auto found = steps_.find(place);
  if (found == steps_.end() && place == (cycle_ == Cycle::date ? leap_day : 366))
    found = steps_.find(place - 1);
  if (found == steps_.end()) {
    reject(name_, fmt::format("this climatology, {}, has nothing for {}", kind(), format_time(time)),
           "Give one that covers every valid time");
  }
  const auto hours_off = [&](const auto& entry) {
    const int gap = std::abs(entry.first - time.hour);
    return std::min(gap, 24 - gap);
  };
  return std::ranges::min_element(found->second, {}, hours_off)->second;
}

std::string ClimatologyTimes::kind() const {
  const bool hourly = steps_.begin()->second.size() > 1;
  if (cycle_ == Cycle::none) return hourly ? "by hour" : "a single field";
  constexpr std::array cycles{"", "by season", "by month", "by date", "by day of year"};
  return cycles.at(static_cast<std::size_t>(cycle_)) + std::string(hourly ? " and hour" : "");
}

}  // namespace ensign
