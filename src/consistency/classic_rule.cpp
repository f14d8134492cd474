#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "consistency/exact.hpp"
#include "consistency/rules.hpp"
#include "core/error.hpp"

namespace ensign {
namespace {

constexpr double dependent_limit_sigma = 10;

/// The set-up's, with PyCECT's defaults for its MPAS and CAM summaries.
ClassicOptions options_for(const Reference& reference, const RuleSetup& setup, std::size_t variables) {
  ClassicOptions published;
  if (reference.origin == Reference::Origin::pycect_mpas && variables >= 26) published = {26, 2.0};
  if (reference.origin == Reference::Origin::pycect_cam)
    published = {variables >= 128 ? 128 : std::max(variables * 4 / 5, classic_failing_components), 2.23};
  return {setup.pcs ? setup.pcs : published.components, setup.sigma ? setup.sigma : published.sigma,
          setup.min_pc_fail, setup.min_run_fail};
}

ClassicFit stored_or_fitted(const Matrix& members, const Reference& reference, const RuleSetup& setup) {
  const ClassicFit* stored = reference.whole_stored_fit();
  if (stored == nullptr || stored->columns != members.columns())
    return fit_classic_rule(members, reference, setup);
  ClassicFit fit = *stored;
  set_limits(fit, options_for(reference, setup, fit.columns));
  return fit;
}

class ClassicRule final : public StatisticalRule {
 public:
  ClassicRule(const RespondingFeatures& features, const Reference& reference, const RuleSetup& setup)
      : features_(features),
        fit_(stored_or_fitted(features.members, reference, setup)),
        spreads_(feature_shifts(features.members, features.members, features.sigma_floor)) {}

  [[nodiscard]] Decision decide(const Matrix& runs) const override {
    Decision decision;
    if (judge_classic(fit_, classic_scores(fit_, runs), all_rows(runs)).failed)
      decision.alarms.push_back(Alarm::components);
    if (!stray_dependents(runs).empty()) decision.alarms.push_back(Alarm::dependent_feature);
    return decision;
  }

  Decision explain(const Matrix& runs, const std::vector<std::string>& /*run_names*/,
                   const std::vector<Shift*>& shifts, Judgement& judgement) const override {
    judgement.judged_components = fit_.components;
    judgement.component_limit = fit_.sigma;
    judgement.detectable_shift = detectable_shift();
    for (const auto column : stray_dependents(runs)) shifts[column]->differs = true;
    const auto scores = classic_scores(fit_, runs);
    for (std::size_t index = 0; index < fit_.components; ++index) {
      judgement.components.push_back(describe_component(index, scores.column(index)));
    }
    return runs.rows() == classic_runs ? decide(runs) : Decision{};
  }

  [[nodiscard]] std::size_t fixed_runs() const override { return classic_runs; }

  void require_runs(std::size_t runs) const override {
    if (runs == classic_runs) return;
    reject("the classic rule", fmt::format("it judges {} runs at a time, not {}", classic_runs, runs),
           "Give at least three runs, in subsets of three, or use the exact rule");
  }

  [[nodiscard]] std::vector<LeftOutColumn> left_out() const override { return fit_.left_out; }

 private:
  static std::vector<std::size_t> all_rows(const Matrix& runs) {
    std::vector<std::size_t> rows(runs.rows());
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
  }

  /// The components cannot see a feature that was left out, and a bug may break its tie to the others.
  [[nodiscard]] std::vector<std::size_t> stray_dependents(const Matrix& runs) const {
    std::vector<std::size_t> columns;
    for (const auto& [column, reason] : fit_.left_out) {
      if (reason != LeftOutColumn::Reason::dependent) continue;
      const auto& spread = spreads_[column];
      const auto values = runs.column(column);
      const auto is_stray = [&](double value) {
        return std::abs(value - spread.reference_mean) > dependent_limit_sigma * spread.reference_sigma;
      };
      if (std::any_of(values.begin(), values.end(), is_stray)) columns.push_back(column);
    }
    return columns;
  }

  [[nodiscard]] Component describe_component(std::size_t index, const std::vector<double>& scores) const {
    const auto beyond =
        std::count_if(scores.begin(), scores.end(), [&](double s) { return std::abs(s) > fit_.sigma; });
    Component component{
        .number = index + 1,
        .variance_share = std::pow(fit_.score_deviation[index], 2) / static_cast<double>(fit_.kept.size()),
        .run_scores = scores,
        .failing = static_cast<std::size_t>(beyond) * classic_runs >= fit_.failing_runs * scores.size()};
    for (std::size_t row = 0; row < fit_.kept.size(); ++row) {
      component.loadings.push_back({features_.names[fit_.kept[row]], fit_.loadings(row, index)});
    }
    std::stable_sort(component.loadings.begin(), component.loadings.end(),
                     [](const auto& a, const auto& b) { return std::abs(a.weight) > std::abs(b.weight); });
    component.loadings.resize(std::min<std::size_t>(component.loadings.size(), 4));
    return component;
  }

  /// The shift of any one feature that carries three components far enough beyond their limit for all to
  /// fail about nine times in ten.
  [[nodiscard]] double detectable_shift() const {
    constexpr double overshoot = 1.2;
    double largest = 0;
    for (std::size_t row = 0; row < fit_.kept.size(); ++row) {
      std::vector<double> responses;
      for (std::size_t index = 0; index < fit_.components; ++index) {
        responses.push_back(std::abs(fit_.loadings(row, index)) / fit_.score_deviation[index]);
      }
      std::sort(responses.begin(), responses.end(), std::greater<>());
      largest = std::max(largest, (fit_.sigma + overshoot) / responses.at(fit_.failing_components - 1));
    }
    return largest;
  }

  const RespondingFeatures& features_;
  ClassicFit fit_;
  std::vector<FeatureShift> spreads_;
};

}  // namespace

ClassicFit fit_classic_rule(const Matrix& members, const Reference& reference, const RuleSetup& setup) {
  try {
    ClassicFit fit = fit_classic(members);
    set_limits(fit, options_for(reference, setup, fit.kept.size()));
    return fit;
  } catch (const Error& error) {
    reject(reference.name + ": " + error.where(), error.cause(), error.remedy());
  }
}

Rule classic_rule() {
  return {.name = "classic",
          .fit = [](const RespondingFeatures& features, const Reference& reference,
                    const RuleSetup& setup) -> std::unique_ptr<StatisticalRule> {
            return std::make_unique<ClassicRule>(features, reference, setup);
          },
          .has_components = true};
}

}  // namespace ensign
