#include "workflow/gate/consistency_gate.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "features/conform.hpp"
#include "workflow/consistency/diagnosis.hpp"
#include "workflow/consistency/tolerance.hpp"
#include "workflow/gate/accepted.hpp"
#include "workflow/gate/seeds.hpp"

namespace ensign {
namespace {

void add_once(std::vector<std::string>& notes, const std::string& note) {
  if (std::find(notes.begin(), notes.end(), note) == notes.end()) notes.push_back(note);
}

Run take_run(const Reduction& reduction, const Outcome& outcome, const Layout& layout,
             const std::string& against, BuildResult& result) {
  if (result.provenance.empty()) result.provenance = outcome.provenance;
  result.runs_reused += outcome.reused ? 1 : 0;
  if (const auto extra = extra_variables(reduction.layout, layout); !extra.empty()) {
    add_once(result.notes, fmt::format("Not in the reference, and so not tested: {}.", listed(extra)));
  }
  return conform(reduction, layout, against);
}

/// A run is wild in a feature in which another is not even half as far off.
bool is_intermittent(const Judgement& judgement) {
  return std::any_of(judgement.wild_runs.begin(), judgement.wild_runs.end(), [&](const RunProblem& wild) {
    const auto& shift = *std::find_if(judgement.shifts.begin(), judgement.shifts.end(),
                                      [&](const Shift& other) { return other.feature == wild.variable; });
    const auto [low, high] = std::minmax_element(shift.run_sigmas.begin(), shift.run_sigmas.end());
    return *high - *low > std::max(*high, -*low) / 2;
  });
}

/// Chance cannot break a bound or make NaN, and a fault that strikes only some runs need not strike again.
bool could_be_chance(const Judgement& judgement) {
  return !judgement.raised(Alarm::invalid_values) && !judgement.raised(Alarm::rounding_bound) &&
         !is_intermittent(judgement);
}

bool needs_timings(const BuildConfig& build) {
  return build.max_slowdown || build.deadline_s;
}

void conclude_canary(const Judgement& judgement, BuildResult& result) {
  if (!judgement.faults.empty()) {
    result.conclude(
        BuildResult::State::fail, "canary wrote invalid values",
        "A canary must be caught by the statistics, not by invalid values. " + full_reason(judgement));
  } else if (judgement.passed()) {
    result.conclude(
        BuildResult::State::fail, "canary not caught: " + short_reason(judgement),
        "The canary was not caught, so this gate would miss such a bug. " + full_reason(judgement));
  } else {
    result.conclude(BuildResult::State::pass, "canary: " + short_reason(judgement),
                    "The canary was caught. " + full_reason(judgement));
  }
}

}  // namespace

ConsistencyGate::ConsistencyGate(Workbench& bench, const Reference& reference)
    : bench_(bench), reference_(reference) {
  if (bench.uses_tolerance()) {
    tolerance_of(reference);
  } else {
    judge_.emplace(reference, bench.config().test.rule).require_runs(bench.config().test.runs);
  }
}

bool ConsistencyGate::may_take_shortcut(const BuildConfig& build) const {
  return build.shortcut.value_or(bench_.config().test.shortcut) && !build.canary && !needs_timings(build);
}

std::optional<Judgement> ConsistencyGate::try_twin(const BuildConfig& build, BuildResult& result) {
  if (!may_take_shortcut(build)) return std::nullopt;
  const auto twin = run_twin(bench_, build.run, reference_);
  if (!twin) return std::nullopt;
  auto run = take_run(twin->features, twin->outcome, reference_.members.layout, reference_.name, result);
  if (run.faults.empty() && !same_run(run, reference_.members.runs.front())) return std::nullopt;
  return judge_.value().judge({.runs = {std::move(run)}});
}

Candidate ConsistencyGate::run_perturbed(const BuildConfig& build, const std::string& batch,
                                         BuildResult& result) {
  const auto& config = bench_.config();
  Candidate candidate{.precision = parse_precision(build.precision)};
  const RunRequest request{batch, candidate_seeds(config, reference_, batch), config.reference.amplitude};
  for (const auto& run : bench_.run(build.run, request)) {
    candidate.runs.push_back(
        take_run(run.features, run.outcome, reference_.members.layout, reference_.name, result));
    result.seconds.push_back(run.outcome.seconds);
  }
  return candidate;
}

Judgement ConsistencyGate::judge_unperturbed(const BuildConfig& build, BuildResult& result) {
  const auto& layout = tolerance_of(reference_).layout;
  std::vector<Run> runs;
  for (const auto& run :
       bench_.run(build.run, unperturbed_request(needs_timings(build) ? bench_.config().test.runs : 1))) {
    runs.push_back(take_run(run.tolerance.value(), run.outcome, layout, reference_.name, result));
    result.seconds.push_back(run.outcome.seconds);
  }
  return judge_by_tolerance(reference_, runs);
}

/// A yardstick built from the commit under test carries that commit's own change, and would grow with any
/// bug. So where the reference build has moved, this takes that move out. Empty where it has not.
const std::vector<Run>& ConsistencyGate::yardstick_less_drift() {
  if (yardstick_less_drift_) return *yardstick_less_drift_;
  const auto& control = bench_.config().build(bench_.config().reference.build);
  BuildResult scratch;
  Judgement drift;
  try {
    const auto twin = try_twin(control, scratch);
    drift = twin ? *twin : judge_.value().judge(run_perturbed(control, "test", scratch));
  } catch (const RunFailure& failure) {
    throw Error(
        fmt::format("The yardstick cannot be trusted while the reference build fails: {}", failure.what()));
  }
  if (!drift.faults.empty())
    throw Error("The yardstick cannot be trusted while the reference build writes invalid values.");
  if (drift.passed()) return yardstick_less_drift_.emplace();

  std::map<std::string, double> moves;
  for (const auto& shift : drift.shifts) moves[shift.feature] = shift.shift;
  auto runs = yardstick_;
  const auto& features = reference_.members.layout.features;
  for (auto& run : runs) {
    for (std::size_t column = 0; column < features.size(); ++column)
      run.values[column] -= moves.at(features[column].name);
  }
  return yardstick_less_drift_.emplace(std::move(runs));
}

Judgement ConsistencyGate::judge_perturbed(const BuildConfig& build, const std::string& batch,
                                           BuildResult& result) {
  auto candidate = run_perturbed(build, batch, result);
  candidate.yardstick = yardstick_;
  auto judgement = judge_.value().judge(candidate);
  const bool needs_yardstick = !judgement.passed() && !judgement.raised(Alarm::invalid_values) &&
                               !judgement.raised(Alarm::rounding_bound);
  if (needs_yardstick && yardstick_.empty() && !bench_.config().test.yardstick.empty()) {
    result.judgement = judgement;
    throw Error("It differs from the reference, and there is no sound yardstick to weigh that by.");
  }
  if (judgement.finding != Finding::within_yardstick || yardstick_less_drift().empty()) return judgement;
  candidate.yardstick = yardstick_less_drift();
  judgement = judge_.value().judge(candidate);
  judgement.notes.emplace_back(
      "The reference build has moved too, so the yardstick is measured from where it is now.");
  return judgement;
}

void ConsistencyGate::measure_yardstick(const BuildConfig& build, BuildResult& result) {
  if (!judge_)
    reject(build.run.name, "the tolerance rule takes no yardstick",
           "Use the exact rule, or remove the yardstick");
  const auto candidate = run_perturbed(build, "yardstick", result);
  result.judgement = judge_->require_detected(candidate, build.run.name);
  yardstick_ = candidate.runs;
  result.conclude(BuildResult::State::pass, "the yardstick", "The yardstick is detected, as it must be.");
}

void ConsistencyGate::test(const BuildConfig& build, BuildResult& result) {
  auto judgement = judge_ ? try_twin(build, result) : judge_unperturbed(build, result);
  if (!judgement) {
    judgement = judge_perturbed(build, "test", result);
    if (bench_.config().test.confirm && !build.canary && !judgement->passed() &&
        could_be_chance(*judgement)) {
      const auto first = *std::exchange(judgement, judge_perturbed(build, "confirm", result));
      if (judgement->passed()) result.unconfirmed = first;
      result.notes.push_back(fmt::format("A first test failed ({}), and fresh seeds {}.", short_reason(first),
                                         judgement->passed() ? "did not confirm that" : "confirmed it"));
    }
  }
  result.judgement = judgement;
  if (build.canary) return conclude_canary(*judgement, result);
  result.conclude(judgement->passed() ? BuildResult::State::pass : BuildResult::State::fail,
                  short_reason(*judgement), full_reason(*judgement));
}

}  // namespace ensign
