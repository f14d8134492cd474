#include "consistency/classic.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "stats/decomposition.hpp"
#include "stats/distributions.hpp"
#include "stats/moments.hpp"

namespace ensign {
namespace {

constexpr std::string_view classic_name = "the classic rule";

std::size_t distinct_count(std::vector<double> values) {
  std::ranges::sort(values);
  return std::unique(values.begin(), values.end()) - values.begin();
}

void leave_out_coarse_columns(const Matrix& reference, ClassicFit& fit) {
  constexpr double least_distinct_share = 0.03;
  for (std::size_t column = 0; column < reference.columns(); ++column) {
    const std::size_t distinct = distinct_count(reference.column(column));
    if (distinct < 2) {
      fit.left_out.push_back({column, LeftOutColumn::Reason::constant});
    } else if (real(distinct) < least_distinct_share * real(reference.rows())) {
      fit.left_out.push_back({column, LeftOutColumn::Reason::few_values});
    } else {
      fit.kept.push_back(column);
    }
  }
}

void leave_out_dependent_columns(const Matrix& reference, ClassicFit& fit) {
  const auto independent = independent_columns(unit_columns(reference.select_columns(fit.kept)).values);
  std::vector<std::size_t> kept;
  for (std::size_t place = 0; place < fit.kept.size(); ++place) {
    if (std::ranges::binary_search(independent, place)) {
      kept.push_back(fit.kept[place]);
    } else {
      fit.left_out.push_back({fit.kept[place], LeftOutColumn::Reason::dependent});
    }
  }
  fit.kept = kept;
  std::ranges::sort(fit.left_out, {}, &LeftOutColumn::column);
}

void require_usable_features(std::size_t members, std::size_t features) {
  if (features < classic_failing_components) {
    reject(classic_name,
           fmt::format("the reference has {}, and a test could never fail with fewer than {}",
                       counted(features, "usable feature"), classic_failing_components),
           "Add variables, or use --rule exact");
  }
  if (members <= features) {
    reject(classic_name,
           fmt::format("it needs more members than variables, and the reference has {} for {}",
                       counted(members, "member"), counted(features, "varying feature")),
           fmt::format("Use at least {} members, exclude variables, or use --rule exact", features + 1));
  }
}

std::size_t judged_components(const std::vector<double>& eigenvalues, std::optional<std::size_t> asked) {
  if (asked) {
    if (*asked >= classic_failing_components && *asked <= eigenvalues.size()) return *asked;
    reject(classic_name,
           *asked < classic_failing_components
               ? fmt::format("with {} a test could never fail", counted(*asked, "component"))
               : fmt::format("{} components were asked for, and the reference has {}", *asked,
                             eigenvalues.size()),
           fmt::format("Give --pcs a number from {} to {}", classic_failing_components, eigenvalues.size()));
  }
  constexpr double explained_share = 0.95;
  std::size_t count = 0;
  for (double explained = 0;
       count < eigenvalues.size() && explained < explained_share * real(eigenvalues.size());) {
    explained += eigenvalues[count++];
  }
  return std::max(count, classic_failing_components);
}

}  // namespace

ClassicFit fit_classic(const Matrix& reference, const ClassicOptions& options) {
  ClassicFit fit;
  fit.columns = reference.columns();
  leave_out_coarse_columns(reference, fit);
  require_usable_features(reference.rows(), fit.kept.size());
  leave_out_dependent_columns(reference, fit);
  require_usable_features(reference.rows(), fit.kept.size());

  const Matrix kept = reference.select_columns(fit.kept);
  for (const Moments& column : column_moments(kept)) {
    fit.mean.push_back(column.mean());
    fit.deviation.push_back(column.deviation);
  }
  PrincipalComponents components = principal_components(unit_columns(kept).values);
  fit.loadings = std::move(components.loadings);
  for (const double eigenvalue : components.squares) fit.score_deviation.push_back(std::sqrt(eigenvalue));
  set_limits(fit, options);
  return fit;
}

void set_limits(ClassicFit& fit, const ClassicOptions& options) {
  if (options.sigma && !(std::isfinite(*options.sigma) && *options.sigma > 0)) {
    reject(classic_name, fmt::format("a limit of {} sigma has no meaning", *options.sigma),
           "Give --sigma a positive number, such as 2");
  }
  std::vector<double> eigenvalues = fit.score_deviation;
  for (double& value : eigenvalues) value *= value;
  fit.components = judged_components(eigenvalues, options.components);
  fit.sigma = options.sigma ? *options.sigma : classic_default_sigma(fit.components);
  fit.failing_components = options.failing_components;
  fit.failing_runs = options.failing_runs;
  if (fit.failing_components - 1 < fit.components && fit.failing_runs - 1 < classic_runs) return;
  reject(
      classic_name,
      fmt::format("with {} of {} components and {} of {} runs to fail, a test could never fail or never pass",
                  fit.failing_components, fit.components, fit.failing_runs, classic_runs),
      "Give --min-pc-fail and --min-run-fail from 1 up to those");
}

Matrix classic_scores(const ClassicFit& fit, const Matrix& runs) {
  ensure(runs.columns() == fit.columns, "runs have the reference's features");
  Matrix scores(runs.rows(), fit.components);
  for (std::size_t run = 0; run < runs.rows(); ++run) {
    for (std::size_t place = 0; place < fit.kept.size(); ++place) {
      const double standardised = (runs(run, fit.kept[place]) - fit.mean[place]) / fit.deviation[place];
      for (std::size_t component = 0; component < fit.components; ++component) {
        scores(run, component) += standardised * fit.loadings(place, component);
      }
    }
    for (std::size_t component = 0; component < fit.components; ++component) {
      scores(run, component) /= fit.score_deviation[component];
    }
  }
  return scores;
}

ClassicVerdict judge_classic(const ClassicFit& fit, const Matrix& scores, std::span<const std::size_t> runs) {
  if (runs.size() < fit.failing_runs) {
    reject(classic_name, fmt::format("with {} a test could never fail", counted(runs.size(), "run")),
           fmt::format("Give {} runs", classic_runs));
  }
  ClassicVerdict verdict;
  for (std::size_t component = 0; component < fit.components; ++component) {
    std::size_t beyond = 0;
    for (const std::size_t run : runs) beyond += std::abs(scores(run, component)) <= fit.sigma ? 0 : 1;
    if (beyond >= fit.failing_runs) verdict.failing_components.push_back(component);
  }
  verdict.failed = verdict.failing_components.size() >= fit.failing_components;
  return verdict;
}

double classic_nominal_rate(std::size_t components, double sigma) {
  const double run = 2 * normal_tail(sigma);
  const double component = 3 * run * run * (1 - run) + run * run * run;
  double passing = 0;
  for (std::size_t failing = 0; failing < classic_failing_components && failing <= components; ++failing) {
    passing += combinations(components, failing) * std::pow(component, real(failing)) *
               std::pow(1 - component, real(components - failing));
  }
  return std::max(0.0, 1 - passing);
}

double classic_default_sigma(std::size_t components) {
  constexpr double wanted_rate = 0.002;
  double low = 2;
  double high = 10;
  if (classic_nominal_rate(components, low) <= wanted_rate) return low;
  while (high - low > 1e-9) {
    const double middle = (low + high) / 2;
    (classic_nominal_rate(components, middle) <= wanted_rate ? high : low) = middle;
  }
  return high;
}

}  // namespace ensign
