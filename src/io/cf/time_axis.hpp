#pragma once

#include "data/dataset.hpp"
#include "data/time_steps.hpp"
#include "io/cf/time_sources.hpp"

namespace ensign {

struct TimeAxis {
  TimeSteps steps;  // in order
  Extents places;   // of each step among the time dimensions, flattened
  Calendar calendar = Calendar::proleptic_gregorian;
  std::optional<DateTime> epoch;
  std::shared_ptr<const std::vector<TimeBounds>> bounds;  // of each step; null where the file has none
};

/// Rejects times that are unreadable, unwritten or given twice.
TimeAxis read_time_axis(Catalogue& catalogue, const TimeSources& sources, bool with_bounds);

}  // namespace ensign
