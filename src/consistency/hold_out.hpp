#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "consistency/classic.hpp"
#include "consistency/exact.hpp"
#include "core/matrix.hpp"
#include "stats/distributions.hpp"

// How the rules behave on an ensemble's own members, some of them held out to stand in for a sound candidate.
namespace ensign {

struct HoldOut {
  std::size_t members = 0;  // drawn as the reference
  std::size_t runs = 0;     // drawn from the others
  std::size_t draws = 0;
};

struct FalseAlarms {
  std::size_t failed = 0;
  std::size_t draws = 0;
  double rate = 0;
  RateInterval interval;  // over draws from this one ensemble
};

/// About how long one exact test of this size takes on one core, to choose a number of draws by.
double exact_test_seconds(std::size_t members, std::size_t runs, std::size_t features);

/// `fails` gets each draw's reference, its runs, and a seed of the draw's own. It is called from several
/// threads.
FalseAlarms false_alarms(const Matrix& ensemble, const HoldOut& hold_out, std::uint64_t seed,
                         const std::function<bool(const Matrix&, const Matrix&, std::uint64_t)>& fails);

struct ClassicCalibration {
  FalseAlarms alarms;
  std::size_t usual_components = 0;  // those that explain 95% of the variance
  /// By draw, the limit in sigma from which on it would have passed with the usual components.
  std::vector<double> passing_sigmas;
};

/// Always with the three runs that the rule is made for. Rejects what `fit_classic` rejects.
ClassicCalibration classic_false_alarms(const Matrix& ensemble, const HoldOut& hold_out,
                                        const ClassicOptions& options, std::uint64_t seed);

/// The median of `ExactResult::detectable_shift` over the draws.
double typical_detectable_shift(const Matrix& ensemble, const HoldOut& hold_out, const ExactOptions& options);

/// Those of `columns` that vary and that Shapiro and Wilk's test rejects at 5%.
std::vector<std::size_t> non_normal_columns(const Matrix& ensemble, std::span<const std::size_t> columns);

}  // namespace ensign
