// What a card leaves out, and whether it may pass all the same.
#pragma once

#include "scoring/conclusion.hpp"
#include "scoring/pairing.hpp"

namespace ensign {

/// The share of a region, or of the starts, that a truth must cover. Soundings at two of four daily starts
/// will do.
inline constexpr double least_truth_share = 0.45;

inline constexpr std::size_t fewest_stations = 5;

/// That any one start has; 0 against analyses alone.
std::size_t most_stations(const Series& series);
std::size_t most_stations(const Scores& scores);

/// Fields that both forecast and truth hold and that were not scored, and regions of which the truth covers
/// little.
std::vector<std::string> truth_gaps(const Scores& control, const Scores& candidate,
                                    const std::vector<SeriesPair>& pairs);

/// Adds those, and the periods, starts, cells and replicates that are lacking.
void check_completeness(const Scores& control, const Scores& candidate, const std::vector<SeriesPair>& pairs,
                        Scorecard& card, CardObstacles& obstacles);

/// Rejects two replicates of one side that have the same sums.
void require_distinct_replicates(const Scores& scores, const std::string& side);

}  // namespace ensign
