#include "consistency/shifts.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "stats/decomposition.hpp"
#include "stats/distributions.hpp"
#include "stats/moments.hpp"

namespace ensign {
namespace {

std::vector<ComponentShift::Loading> largest_loadings(const Matrix& loadings, std::size_t component,
                                                      const std::vector<std::size_t>& columns) {
  constexpr std::size_t shown = 5;
  std::vector<ComponentShift::Loading> largest;
  for (std::size_t place = 0; place < columns.size(); ++place) {
    largest.push_back({columns[place], loadings(place, component)});
  }
  std::ranges::stable_sort(largest, std::greater{},
                           [](const auto& loading) { return std::abs(loading.weight); });
  largest.resize(std::min(shown, largest.size()));
  return largest;
}

Matrix standardised_runs(const Matrix& reference, const Matrix& candidate,
                         const std::vector<std::size_t>& columns) {
  const std::vector<Moments> moments = column_moments(reference);
  Matrix runs = candidate.select_columns(columns);
  for (std::size_t run = 0; run < runs.rows(); ++run) {
    for (std::size_t place = 0; place < columns.size(); ++place) {
      const Moments& column = moments[columns[place]];
      runs(run, place) = in_sigma(column.anomaly(runs(run, place)), column.deviation);
    }
  }
  return runs;
}

}  // namespace

std::vector<FeatureShift> feature_shifts(const Matrix& reference, const Matrix& candidate,
                                         const std::vector<double>& sigma_floor) {
  const std::vector<Moments> members = floored_moments(reference, sigma_floor);
  const std::vector<Moments> runs = column_moments(candidate);
  std::vector<FeatureShift> shifts;
  for (std::size_t column = 0; column < members.size(); ++column) {
    const double shift = members[column].shift_to(runs[column]);
    const double sigma = members[column].deviation;
    shifts.push_back({members[column].mean(), sigma, shift, in_sigma(shift, sigma)});
  }
  return shifts;
}

std::vector<ComponentShift> component_shifts(const Matrix& reference, const Matrix& candidate, double alpha) {
  const UnitColumns features = unit_columns(reference);
  const PrincipalComponents components = principal_components(features.values);
  const Matrix scores =
      product(standardised_runs(reference, candidate, features.columns), components.loadings);

  // A sample understates the variance of its last components, the more the nearer their number is to the
  // members'. So at most half as many are judged, and against a wider limit.
  const double degrees = real(reference.rows() - 1);
  const std::size_t judged = std::min(components.squares.size(), reference.rows() / 2);
  const double limit = student_beyond(alpha / 2 / real(judged), degrees) *
                       std::sqrt(1 / real(candidate.rows()) + 1 / real(reference.rows())) /
                       (1 - real(judged) / real(reference.rows()));
  std::vector<ComponentShift> shifts(judged);
  for (std::size_t component = 0; component < judged; ++component) {
    ComponentShift& shift = shifts[component];
    shift.component = component;
    shift.variance_share = components.squares[component] / real(features.columns.size());
    for (const double score : scores.column(component)) {
      shift.run_scores.push_back(score / std::sqrt(components.squares[component]));
      shift.shift_sigma += shift.run_scores.back() / real(candidate.rows());
    }
    shift.failing = std::abs(shift.shift_sigma) > limit;
  }
  constexpr std::size_t shown = 10;
  std::ranges::stable_sort(shifts, std::greater{},
                           [](const auto& shift) { return std::abs(shift.shift_sigma); });
  shifts.resize(std::min(shown, judged));
  for (ComponentShift& shift : shifts) {
    shift.loadings = largest_loadings(components.loadings, shift.component, features.columns);
  }
  return shifts;
}

double typical_spread_ratio(const Matrix& reference, const Matrix& candidate) {
  const std::vector<Moments> members = column_moments(reference);
  const std::vector<Moments> runs = column_moments(candidate);
  std::vector<double> ratios;
  for (std::size_t column = 0; column < members.size(); ++column) {
    if (members[column].deviation > 0) ratios.push_back(runs[column].deviation / members[column].deviation);
  }
  return quantile_of(ratios, 0.5);
}

}  // namespace ensign
