#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scoring/metrics.hpp"
#include "scoring/sums.hpp"

// What it takes for a candidate's sums to be set against a control's.
namespace ensign {

/// Why two sets of sums cannot be compared, or nothing: they must share truth, climatology, convention,
/// grid, starts, lead times and regions. A variable that `candidate` lacks is left to the gates.
std::string setup_difference(const Scores& control, const Scores& candidate);

/// A series of the control and the candidate's, cut to the starts that both have.
struct SeriesPair {
  Series control;
  Series candidate;
  const Series* whole_control = nullptr;
  const Series* whole_candidate = nullptr;  // null where the candidate lacks it
};

/// One pair for each series of the control. With replicates there are as many as the larger side has runs,
/// one after another and on the same starts, and the smaller side's runs repeat.
std::vector<SeriesPair> pair_series(const Scores& control, const Scores& candidate);

/// The pairs, in groups that differ only in their replicates.
std::vector<std::span<const SeriesPair>> by_score(const std::vector<SeriesPair>& pairs);

/// Like setup_difference, but content with the starts and series that both have.
std::string method_difference(const Scores& control, const Scores& candidate,
                              const std::vector<SeriesPair>& pairs);

/// The first start at which the candidate was scored on other cells than the control.
std::optional<DateTime> first_other_mask(const SeriesPair& pair, bool holes_allowed);

}  // namespace ensign
