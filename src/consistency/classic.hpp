#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/matrix.hpp"

// NCAR's ultra-fast ensemble consistency test, with PyCECT's results.
namespace ensign {

/// A component fails when this many runs lie beyond its limit, and the test when this many components do.
inline constexpr std::size_t classic_runs = 3;
inline constexpr std::size_t classic_failing_runs = 2;
inline constexpr std::size_t classic_failing_components = 3;

struct ClassicOptions {
  std::optional<std::size_t> components;  // by default those that explain 95% of the variance, at least 3
  std::optional<double> sigma;            // by default `classic_default_sigma`
  std::size_t failing_components = classic_failing_components;
  std::size_t failing_runs = classic_failing_runs;
};

struct LeftOutColumn {
  enum class Reason { constant, few_values, dependent };
  std::size_t column = 0;
  Reason reason = Reason::constant;
};

/// The principal components of a reference's correlation matrix.
struct ClassicFit {
  std::size_t columns = 0;              // of the reference, kept or not
  std::vector<std::size_t> kept;        // ascending
  std::vector<LeftOutColumn> left_out;  // by column
  std::vector<double> mean;             // by kept column
  std::vector<double> deviation;        // by kept column, with n - 1
  Matrix loadings;                      // a row per kept column, a column per component, all of them
  std::vector<double> score_deviation;  // by component, descending: PyCECT's sigma_scores
  std::size_t components = 0;           // how many are judged
  double sigma = 0;
  std::size_t failing_components = classic_failing_components;
  std::size_t failing_runs = classic_failing_runs;
};

/// Rejects a reference with no more members than varying features, and a set-up that could never fail.
ClassicFit fit_classic(const Matrix& reference, const ClassicOptions& options = {});

/// Sets what a fit judges by. Rejects a set-up that could never fail.
void set_limits(ClassicFit& fit, const ClassicOptions& options);

/// A row per run and a column per judged component, in units of that component's deviation.
Matrix classic_scores(const ClassicFit& fit, const Matrix& runs);

struct ClassicVerdict {
  bool failed = false;
  std::vector<std::size_t> failing_components;
};

/// Judges the given rows of `scores`; the rule is calibrated for three. A NaN score is beyond the limit.
ClassicVerdict judge_classic(const ClassicFit& fit, const Matrix& scores, std::span<const std::size_t> runs);

/// The false-alarm rate with three runs if the scores were independent and standard normal.
double classic_nominal_rate(std::size_t components, double sigma);
/// The smallest multiple, of at least 2, whose nominal rate is at most 0.2%.
double classic_default_sigma(std::size_t components);

}  // namespace ensign
