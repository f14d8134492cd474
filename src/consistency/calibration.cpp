#include "consistency/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "consistency/rules.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "stats/moments.hpp"

namespace ensign {
namespace {

HoldOut hold_out_for(const Reference& reference, const Matrix& members, const CalibrateOptions& options) {
  const std::size_t most = members.rows() - std::min(members.rows(), options.runs);
  if (options.members.value_or(0) > most) {
    reject(reference.name,
           fmt::format("its {} members cannot be split into {} and {}", members.rows(),
                       counted(*options.members, "member"), counted(options.runs, "run")),
           fmt::format("Give --members at most {}", most));
  }
  const std::size_t drawn = options.members.value_or(most);
  require_enough_runs(drawn, options.runs, options.rule.alpha,
                      fmt::format("{}, with {} held out", reference.name, counted(options.runs, "member")));
  // From the sizes and not from a clock, so that the result can be repeated.
  constexpr double seconds_in_all = 10;
  const double affordable = seconds_in_all / real(options.references.size()) /
                            exact_test_seconds(drawn, options.runs, members.columns());
  const auto hundreds = static_cast<std::size_t>(std::clamp(affordable / 100, 4.0, 20.0));
  return {drawn, options.runs, options.draws.value_or(100 * hundreds)};
}

ClassicFindings measure_classic(const Reference& reference, const Matrix& members, HoldOut hold_out,
                                const RuleSetup& rule) {
  hold_out.members = std::min(hold_out.members, members.rows() - classic_runs);
  const ClassicFit fit = fit_classic_rule(members, reference, rule);
  const ClassicCalibration used =
      classic_false_alarms(members, hold_out, {fit.components, fit.sigma}, rule.seed);
  const double sigma = std::ceil(100 * quantile_of(used.passing_sigmas, 1 - rule.alpha)) / 100;
  return {fit.components, fit.sigma, used.alarms, used.usual_components, std::max(2.0, sigma)};
}

std::vector<DetectableShift> detectable_shifts(const Matrix& ensemble, const HoldOut& chosen,
                                               const ExactOptions& options) {
  std::set<std::size_t> member_counts{chosen.members};
  for (const std::size_t members : {10, 20, 30, 60, 120, 240}) {
    if (members + chosen.runs <= ensemble.rows()) member_counts.insert(members);
  }
  std::vector<DetectableShift> shifts;
  for (const std::size_t members : member_counts) {
    for (const std::size_t runs : std::set<std::size_t>{1, 3, 5, 10, 30, chosen.runs}) {
      DetectableShift& shift = shifts.emplace_back(DetectableShift{members, runs});
      // A largest reference gives up a few of its members to stand in for more runs.
      const std::size_t drawn = std::min(members, ensemble.rows() - std::min(runs, ensemble.rows()));
      if (10 * drawn < 8 * members || smallest_p_value(drawn, runs) > options.alpha) continue;
      constexpr std::size_t draws = 3;
      shift.sigmas = typical_detectable_shift(ensemble, {drawn, runs, draws}, options);
    }
  }
  return shifts;
}

std::vector<TimeNormality> normality_by_time(const Reference& reference, const RespondingFeatures& features) {
  const Layout& layout = reference.members.layout;
  std::map<std::optional<std::size_t>, std::vector<std::size_t>> columns_by_time;
  for (std::size_t column = 0; column < features.columns.size(); ++column) {
    columns_by_time[layout.features[features.columns[column]].time].push_back(column);
  }
  std::vector<TimeNormality> times;
  for (const auto& [time, columns] : columns_by_time) {
    const bool is_labelled = time && *time < layout.times.size();
    TimeNormality found{reference.name + (is_labelled ? " at " + short_label(layout.times[*time]) : ""),
                        columns.size()};
    for (const std::size_t column : non_normal_columns(features.members, columns))
      found.non_normal.push_back(features.names[column]);
    times.push_back(found);
  }
  return times;
}

}  // namespace

Calibration calibrate_reference(const Reference& reference, const CalibrateOptions& options) {
  const RespondingFeatures features(reference, feature_spreads(reference));
  const Matrix& members = features.members;
  const ExactOptions exact{options.rule.alpha, options.rule.seed, features.sigma_floor};
  Calibration calibration{reference.name, members.rows(), members.columns(),
                          hold_out_for(reference, members, options)};
  for (const Rule& rule : rules()) {
    if (rule.is_unperturbed() || rule.has_components) continue;
    const auto fails = [&](const Matrix& drawn, const Matrix& runs, std::uint64_t seed) {
      RespondingFeatures own = features;
      own.members = drawn;
      return !rule.fit(own, reference, {.alpha = options.rule.alpha, .seed = seed})
                  ->decide(runs)
                  .alarms.empty();
    };
    calibration.alarms.emplace_back(rule.name,
                                    false_alarms(members, calibration.hold_out, options.rule.seed, fails));
  }
  try {
    calibration.classic = measure_classic(reference, members, calibration.hold_out, options.rule);
  } catch (const Error& error) {
    if (options.rule.pcs || options.rule.sigma) throw;
    calibration.why_no_classic = error.what();
  }
  calibration.detectable = detectable_shifts(members, calibration.hold_out, exact);
  calibration.times = normality_by_time(reference, features);
  return calibration;
}

}  // namespace ensign
