#pragma once

#include "data/time_steps.hpp"
#include "io/cf/time_sources.hpp"

namespace ensign {

struct TimeAxis {
  TimeSteps steps;  // in order
  Extents places;   // of each step among the time dimensions, flattened
  Calendar calendar = Calendar::proleptic_gregorian;
  std::optional<DateTime> epoch;
};

/// Rejects times that are unreadable, unwritten or given twice.
TimeAxis read_time_axis(Catalogue& catalogue, const TimeSources& sources);

}  // namespace ensign
