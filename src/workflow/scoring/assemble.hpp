#pragma once

#include "workflow/scoring/tasks.hpp"

namespace ensign {

/// The series, maps and notes of one set. Throws ForecastFault where its forecasts blew up.
Scores assemble_scores(const ScorePlan& plan, const TaskResults& results, std::size_t set,
                       bool allow_missing);

}  // namespace ensign
