#pragma once

#include "scoring/tasks.hpp"

namespace ensign {

/// The series, maps and notes of one set. Throws ForecastFault where its forecasts blew up.
Scores assemble_scores(const ScorePlan& plan, const TaskResults& results, std::size_t set,
                       bool allow_missing);

/// Its first half: the series of the fields themselves. What it meets goes into `record`.
std::vector<Series> assemble_series(const ScorePlan& plan, const TaskResults& results, std::size_t set,
                                    bool allow_missing, SetRecord& record);
/// Its second half: adds the wind vectors and the notes.
void finish_scores(const SetRecord& record, std::map<std::string, std::string> quantities, Scores& scores);
/// What each variable of the truth measures.
std::map<std::string, std::string> quantities_of(const ScorePlan& plan);

/// Lowers a later set's coverage for holes that the first set lacks on the same grid. Regridding to a truth
/// with a mask of its own would hide them.
void count_extra_holes(const ScorePlan& plan, TaskResults& results);

}  // namespace ensign
