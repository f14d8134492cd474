#include "gate/consistency_gate.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "consistency/reasons.hpp"
#include "core/error.hpp"

namespace ensign {
namespace {

void note_runs(const std::vector<FinishedRun>& runs, bool timed, BuildResult& result) {
  for (const FinishedRun& run : runs) {
    if (result.provenance.empty()) result.provenance = run.outcome.provenance;
    result.runs_reused += run.outcome.reused ? 1 : 0;
    if (timed) result.seconds.push_back(run.outcome.seconds);
  }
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

ConsistencyGate::ConsistencyGate(BuildRunner& runner, const Reference& reference)
    : runner_(runner), judge_(reference, runner.config().test.rule) {
  judge_.require_runs(runner.config().test.runs);
}

bool ConsistencyGate::may_take_shortcut(const BuildConfig& build) const {
  return build.shortcut.value_or(runner_.config().test.shortcut) && !build.canary && !needs_timings(build);
}

Candidate ConsistencyGate::run_perturbed(const BuildConfig& build, const std::string& batch,
                                         BuildResult& result, std::vector<FinishedRun> also) {
  const auto& config = runner_.config();
  const auto runs = runner_.run(
      build.run, {batch, candidate_seeds(config, judge_.reference(), batch), config.reference.amplitude});
  note_runs(runs, true, result);
  also.insert(also.end(), runs.begin(), runs.end());
  return admit_runs(judge_.reference(), also, build);
}

Judgement ConsistencyGate::judge_unperturbed(const BuildConfig& build, BuildResult& result) {
  const auto runs =
      runner_.run(build.run, unperturbed_request(needs_timings(build) ? runner_.config().test.runs : 1));
  note_runs(runs, true, result);
  return judge_.judge(admit_runs(judge_.reference(), runs, build));
}

Judgement ConsistencyGate::judge_first(const BuildConfig& build, BuildResult& result,
                                       const std::function<Judgement(const Candidate&)>& judge) {
  const Twins twins = may_take_shortcut(build) ? run_twins(runner_, build, judge_.reference()) : Twins();
  note_runs(twins.runs, false, result);
  const Candidate candidate = admit_runs(judge_.reference(), twins.runs, build);
  const bool has_fault =
      std::ranges::any_of(candidate.runs(), [](const Run& run) { return !run.faults.empty(); });
  if (has_fault || (!twins.runs.empty() && twins.differing.empty())) return judge(candidate);
  // A build that repeats one member and not another has a fault that strikes some seeds, and fresh ones may
  // escape it.
  return judge(run_perturbed(build, "test", result,
                             twins.runs.size() > 1 ? twins.differing : std::vector<FinishedRun>()));
}

/// A yardstick built from the commit under test carries that commit's own change, and would grow with any
/// bug. So where the reference build has moved, this takes that move out. Absent where it has not.
const std::optional<Candidate>& ConsistencyGate::yardstick_less_drift() {
  if (knows_drift_) return yardstick_less_drift_;
  const auto& control = runner_.config().build(runner_.config().reference.build);
  BuildResult scratch;
  Judgement drift;
  try {
    drift =
        judge_first(control, scratch, [&](const Candidate& candidate) { return judge_.judge(candidate); });
  } catch (const RunFailure& failure) {
    reject(control.run.name, "the yardstick cannot be trusted while the reference build fails",
           failure.what());
  }
  if (!drift.faults.empty()) {
    reject(control.run.name,
           "the yardstick cannot be trusted while the reference build writes invalid values",
           "Mend that build first");
  }
  knows_drift_ = true;
  if (drift.passed()) return yardstick_less_drift_;

  std::map<std::string, double> moves;
  for (const auto& shift : drift.shifts) moves[shift.feature] = shift.shift;
  std::vector<double> offsets;
  for (const Feature& feature : judge_.reference().members.layout.features)
    offsets.push_back(moves.at(feature.name));
  return yardstick_less_drift_ = yardstick_.value().less(offsets);
}

Judgement ConsistencyGate::judge_with_yardstick(const Candidate& candidate, BuildResult& result) {
  auto judgement = judge_.judge(candidate, {.yardstick = yardstick_ ? &*yardstick_ : nullptr});
  const bool needs_yardstick = !judgement.passed() && !judgement.raised(Alarm::invalid_values) &&
                               !judgement.raised(Alarm::rounding_bound);
  if (needs_yardstick && !yardstick_ && !runner_.config().test.yardstick.empty()) {
    result.judgement = judgement;
    reject(result.name, "it differs from the reference, and there is no sound yardstick to weigh that by",
           "Mend the yardstick's build first");
  }
  if (judgement.finding != Finding::within_yardstick || !yardstick_less_drift()) return judgement;
  judgement = judge_.judge(candidate, {.yardstick = &yardstick_less_drift().value()});
  judgement.notes.emplace_back(
      "The reference build has moved too, so the yardstick is measured from where it is now.");
  return judgement;
}

void ConsistencyGate::measure_yardstick(const BuildConfig& build, BuildResult& result) {
  if (judge_.rule().is_unperturbed()) {
    reject(build.run.name, fmt::format("the {} rule takes no yardstick", judge_.rule().name),
           "Use the exact rule, or remove the yardstick");
  }
  const auto candidate = run_perturbed(build, "yardstick", result);
  result.judgement = judge_.require_detected(candidate, build.run.name);
  yardstick_ = candidate;
  result.conclude(BuildResult::State::pass, "the yardstick", "The yardstick is detected, as it must be.");
}

void ConsistencyGate::test(const BuildConfig& build, BuildResult& result) {
  const auto judge = [&](const Candidate& candidate) { return judge_with_yardstick(candidate, result); };
  const bool is_perturbed = !judge_.rule().is_unperturbed();
  auto judgement = is_perturbed ? judge_first(build, result, judge) : judge_unperturbed(build, result);
  if (is_perturbed && runner_.config().test.confirm && !build.canary && !judgement.passed() &&
      could_be_chance(judgement)) {
    const auto first = std::exchange(judgement, judge(run_perturbed(build, "confirm", result)));
    if (judgement.passed()) result.unconfirmed = first;
    result.notes.push_back(fmt::format("A first test failed ({}), and fresh seeds {}.", short_reason(first),
                                       judgement.passed() ? "did not confirm that" : "confirmed it"));
  }
  result.judgement = judgement;
  if (build.canary) return conclude_canary(judgement, result);
  result.conclude(judgement.passed() ? BuildResult::State::pass : BuildResult::State::fail,
                  short_reason(judgement), full_reason(judgement) + " " + coverage_text(judgement.coverage));
}

}  // namespace ensign
