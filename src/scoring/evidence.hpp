// What a campaign shows of each score, before any risk is shared out.
#pragma once

#include "scoring/conclusion.hpp"
#include "scoring/loss.hpp"
#include "scoring/rule.hpp"

namespace ensign {

inline constexpr double one_in_twenty = 0.05;

struct Evidence {
  CardCell cell;  // what it is of
  double margin = 0;
  double loss = 0;
  Uncertainty uncertainty;

  /// The distance to a one-sided bound on the loss.
  [[nodiscard]] double reach(double risk) const;
  [[nodiscard]] bool is_beyond(double risk) const { return loss > margin && loss - reach(risk) > margin; }
  /// Either way, and by more than the rounding of the sums.
  [[nodiscard]] bool has_changed(double risk) const;
};

/// For every score in every period, and if the rule pools them in all together. Fills in the card's periods,
/// and adds to its notes and to the obstacles what it meets.
std::vector<Evidence> gather_evidence(const Scores& control, const std::vector<SeriesPair>& pairs,
                                      Scorecard& card, CardObstacles& obstacles);

/// Benjamini and Hochberg's level: the largest `risk` k / N at which k of the N cells are rejected. Where
/// none should be, any is with at most that risk.
double shared_risk(const std::vector<const Evidence*>& cells, double risk,
                   bool (Evidence::*rejects)(double) const);

}  // namespace ensign
