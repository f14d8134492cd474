#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "ensign/scoring_setup.hpp"
#include "scoring/metrics.hpp"
#include "scoring/sums.hpp"

namespace ensign {

enum class Standing { within, beyond, undecided };

/// One score of the candidate against the control's, over the starts of one period.
struct CardCell {
  SeriesKey key;
  std::string field;  // "z 500 hPa"
  std::string period;
  Metric metric = Metric::rmse;
  bool headline = false;
  std::size_t starts = 0;
  double control = 0;
  double candidate = 0;

  /// Relative for errors, where more is worse; a difference for ACC, where less is worse.
  double change = 0;
  double low = 0;  // each end is a one-sided 95% bound
  double high = 0;
  double inflation = 1;  // of the variance, for the correlation of successive starts
  /// How sure it is that the candidate is worse (positive) or better (negative): 1 at 95% for this cell
  /// alone, 2 after correcting for the card's many cells.
  int significance = 0;

  Standing standing = Standing::undecided;
  std::optional<std::size_t> starts_needed;  // to decide an undecided cell, if its change holds
};

struct Scorecard {
  enum class Outcome { pass, fail, inconclusive };
  Outcome outcome = Outcome::inconclusive;
  std::string reason;
  bool identical = false;  // every sum is the control's
  std::optional<std::size_t> starts_needed;
  SignOffRule rule;
  std::vector<std::string> periods;  // those with data, in order
  std::vector<CardCell> cells;
  std::vector<std::string> notes;
};

/// The non-inferiority test, paired by start. Throws Error for a bad rule, or sums of different set-ups.
Scorecard judge_scorecard(const Scores& control, const Scores& candidate, const SignOffRule& rule);

}  // namespace ensign
