#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/matrix.hpp"

// The exact rule: a permutation test of the candidate's runs among the reference's members, and a guard
// against a single wild run. docs/methods.md has the formulas.
namespace ensign {

struct ExactOptions {
  double alpha = 0.005;  // the false-alarm rate of all checks together
  std::uint64_t seed = 1;
  /// By column, the least that its sigma counts as: one ulp of the stored type. Empty for no floor.
  std::vector<double> sigma_floor;
  /// By column, the variable that it comes from. Empty where all come from one.
  std::vector<std::size_t> fields;
  bool explain = true;  // false leaves `features` and `components` empty, which is quicker
};

enum class ExactCheck {
  pattern,        // the runs' mean is off in the features taken together
  feature,        // it is off in a single feature
  wide_spread,    // the runs differ among themselves more than members do
  narrow_spread,  // or less
  wild_run        // a run lies far outside the reference
};

struct FeatureShift {
  double reference_mean = 0;
  double reference_sigma = 0;  // with n - 1, at least the floor
  double shift = 0;            // candidate's mean - reference's mean, in the feature's units
  double shift_sigma = 0;
  double adjusted_p = 1;  // by the largest shift over all features (max-T)
};

/// A principal component of the reference along which the candidate is off.
struct ComponentShift {
  struct Loading {
    std::size_t column = 0;
    double weight = 0;
  };
  std::size_t component = 0;  // 0 has the most variance
  double variance_share = 0;
  double shift_sigma = 0;
  std::vector<double> run_scores;  // by candidate run, in sigma
  bool failing = false;            // beyond chance, allowing for the number of components
  std::vector<Loading> loadings;   // the few largest, largest first
};

struct WildRun {
  std::size_t run = 0;
  std::size_t column = 0;  // where it is farthest beyond the limit
  double sigmas = 0;       // signed
  double limit = 0;        // 10, or more where the reference is small or has heavy tails
};

struct ExactResult {
  bool failed = false;
  std::vector<ExactCheck> fired;  // in the enum's order; empty on a pass
  double p_value = 1;             // of every check but `wild_run`, which can fail a test by itself
  double smallest_p = 1;
  std::size_t subsets = 0;  // that the candidate's runs were ranked among
  /// The runs' deviation over the members', typical of the features. Absent with too few runs to check it.
  std::optional<double> spread_ratio;
  std::vector<WildRun> wild_runs;  // one entry per wild run, worst first
  /// A shift of any one feature by this many reference sigma is caught about nine times in ten.
  double detectable_shift = 0;
  std::vector<FeatureShift> features;      // by column
  std::vector<ComponentShift> components;  // the ten most shifted, worst first
};

/// All values must be finite, and no run may be given twice. Rejects a bad alpha, a reference in which
/// nothing varies, and run counts whose smallest p-value is above alpha, naming counts that would do.
/// The result depends neither on the order of the rows nor on the thread count.
ExactResult exact_test(const Matrix& reference, const Matrix& candidate, const ExactOptions& options = {});

/// Just the shifts, with `adjusted_p` left at 1: for the reports of other rules.
std::vector<FeatureShift> feature_shifts(const Matrix& reference, const Matrix& candidate,
                                         const std::vector<double>& sigma_floor = {});

/// 1 / C(members + runs, runs); twice that for equal counts, where a subset ties with its complement.
double smallest_p_value(std::size_t members, std::size_t runs);
/// The rejection that `exact_test` would make of these counts, for use before any model has run.
void require_enough_runs(std::size_t members, std::size_t runs, double alpha,
                         std::string_view where = "the exact rule");

}  // namespace ensign
