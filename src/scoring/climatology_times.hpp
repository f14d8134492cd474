#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "data/dataset.hpp"

namespace ensign {

/// 1 for 1 January.
int day_of_year(const DateTime& time, Calendar calendar);

/// Which step of a climatology holds a date. The steps have axes for the day of year, month, season and
/// hour, or are the dates of one year, as cdo writes them.
class ClimatologyTimes {
 public:
  ClimatologyTimes(const Dataset& dataset, const Variable& variable);

  /// That of the date's own day, month or season, at the nearest hour. Rejects a date that has none.
  [[nodiscard]] std::size_t at(const DateTime& time, Calendar calendar) const;
  [[nodiscard]] bool is_constant() const {
    return cycle_ == Cycle::none && steps_.begin()->second.size() == 1;
  }
  /// "by day of year and hour", "a single field"
  [[nodiscard]] std::string kind() const;

 private:
  enum class Cycle { none, season, month, date, day_of_year };

  static Cycle cycle_of(const Variable& variable);
  [[nodiscard]] int place_of(const DateTime& time, Calendar calendar) const;

  std::string name_;
  Cycle cycle_;
  std::map<int, std::map<int, std::size_t>> steps_;  // by place in the year, then by hour
};

}  // namespace ensign
