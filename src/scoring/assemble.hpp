#pragma once

#include "scoring/tasks.hpp"

namespace ensign {

/// The series, maps and notes of one set. Throws ForecastFault where its forecasts blew up.
Scores assemble_scores(const ScorePlan& plan, const TaskResults& results, std::size_t set,
                       bool allow_missing);

/// Lowers a later set's coverage for holes that the first set lacks on the same grid. Regridding to a truth
/// with a mask of its own would hide them.
void count_extra_holes(const ScorePlan& plan, TaskResults& results);

}  // namespace ensign
