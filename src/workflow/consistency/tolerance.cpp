#include "workflow/consistency/tolerance.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "core/error.hpp"
#include "features/conform.hpp"
#include "workflow/consistency/judge.hpp"

namespace ensign {
namespace {

constexpr double tolerance_factor = 5;
constexpr double least_tolerance = 1e-15;

double probtest_distance(double value, double unperturbed) {
  return std::abs(value - unperturbed) / (1 + std::abs(unperturbed));
}

/// By feature. All levels share one, which takes in every earlier time.
std::vector<double> tolerances(const ToleranceBaseline& baseline) {
  const auto& features = baseline.layout.features;
  std::map<std::pair<std::size_t, Statistic>, std::vector<double>> by_time;
  for (std::size_t column = 0; column < features.size(); ++column) {
    auto& largest = by_time[{features[column].field, features[column].statistic}];
    largest.resize(std::max<std::size_t>(1, baseline.layout.times.size()));
    for (std::size_t time = features[column].time.value_or(0); time < largest.size(); ++time) {
      largest[time] = std::max(largest[time], baseline.largest_distance[column]);
    }
  }
  std::vector<double> limits;
  limits.reserve(features.size());
  for (const auto& feature : features) {
    const double largest = by_time.at({feature.field, feature.statistic})[feature.time.value_or(0)];
    limits.push_back(largest * tolerance_factor + least_tolerance);
  }
  return limits;
}

}  // namespace

ToleranceBaseline tolerance_baseline(const Reduction& unperturbed) {
  Ensemble checked;
  add_member(checked, unperturbed);
  return {checked.layout, checked.runs[0].values, std::vector<double>(checked.layout.features.size())};
}

void add_tolerance_member(ToleranceBaseline& baseline, const Reduction& member) {
  Ensemble checked{baseline.layout, {{.name = "the unperturbed run"}}};
  add_member(checked, member);
  for (std::size_t column = 0; column < baseline.unperturbed.size(); ++column) {
    auto& largest = baseline.largest_distance[column];
    largest = std::max(largest,
                       probtest_distance(checked.runs.back().values[column], baseline.unperturbed[column]));
  }
}

const ToleranceBaseline& tolerance_of(const Reference& reference) {
  if (!reference.tolerance) {
    reject(reference.name, "it holds no unperturbed run, which the tolerance rule measures from",
           "Make it again with `summarize --unperturbed RUN`, or with rule = \"tolerance\" in the config");
  }
  return *reference.tolerance;
}

Judgement judge_by_tolerance(const Reference& reference, const std::vector<Run>& runs) {
  const auto& baseline = tolerance_of(reference);
  const auto& layout = baseline.layout;
  Judgement judgement{.rule = "tolerance", .members = reference.members.runs.size(), .runs = runs.size()};
  for (const auto& time : layout.times) judgement.times.push_back(short_label(time));
  judgement.notes = layout.notes;
  judgement.faults = faults_of(runs);
  if (!judgement.faults.empty()) {
    judgement.alarms = {Alarm::invalid_values};
    return judgement;
  }
  const auto limits = tolerances(baseline);
  for (std::size_t column = 0; column < limits.size(); ++column) {
    const auto& feature = layout.features[column];
    const double unperturbed = baseline.unperturbed[column];
    const auto distance = [&](const Run& run) { return probtest_distance(run.values[column], unperturbed); };
    const auto& farthest = *std::max_element(
        runs.begin(), runs.end(), [&](const Run& a, const Run& b) { return distance(a) < distance(b); });
    const double bound = limits[column] * (1 + std::abs(unperturbed));
    const double shift = farthest.values[column] - unperturbed;
    // The ensemble's largest distance stands in for sigma.
    judgement.shifts.push_back({.feature = feature.name,
                                .variable = layout.fields[feature.field].name,
                                .units = layout.fields[feature.field].units,
                                .time = feature.time,
                                .reference_mean = unperturbed,
                                .sigma = bound / tolerance_factor,
                                .shift = shift,
                                .shift_sigma = shift / bound * tolerance_factor,
                                .bound = bound,
                                .differs = distance(farthest) > limits[column]});
  }
  rank_shifts(judgement.shifts);
  if (std::any_of(judgement.shifts.begin(), judgement.shifts.end(),
                  [](const Shift& shift) { return shift.differs; })) {
    judgement.alarms = {Alarm::tolerance};
  } else {
    judgement.finding = judgement.shifts.front().shift == 0 ? Finding::identical : Finding::consistent;
  }
  return judgement;
}

}  // namespace ensign
