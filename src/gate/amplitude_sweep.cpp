#include "gate/amplitude_sweep.hpp"

#include <algorithm>
#include <functional>

#include "consistency/judge.hpp"
#include "core/error.hpp"
#include "core/numbers.hpp"
#include "gate/accepted_reference.hpp"

namespace ensign {
namespace {

AmplitudeResult result_at(double amplitude, const std::function<Judgement()>& judge) {
  try {
    return {amplitude, judge()};
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    return {.amplitude = amplitude, .problem = error};
  }
}

void try_amplitude(BuildRunner& runner, const BuildConfig& build, double amplitude, AmplitudeSweep& sweep) {
  const auto& config = runner.config();
  const auto label = format_plain(amplitude);
  std::optional<Judge> judge;
  const auto judge_build = [&](const BuildConfig& which) {
    const Reference& reference = judge.value().reference();
    // One triple passes or fails by luck where the build is on the edge, so the verdict is the rate over
    // many.
    const std::size_t count = 4 * config.test.runs;
    const auto runs = runner.run(
        which.run, {"ladder-test-" + label, candidate_seeds(config, reference, "test", count), amplitude});
    constexpr std::size_t subsets = 200;
    return judge.value().judge(admit_runs(reference, runs, which),
                               {.subsets = SubsetPlan{.count = subsets, .size = config.test.runs}});
  };
  sweep.results.push_back(result_at(amplitude, [&] {
    auto reference = run_ensemble(runner, "ladder-" + label, config.reference.members, amplitude).reference;
    reference.name = "the ensemble at " + label;
    judge.emplace(std::move(reference), config.test.rule);
    return judge_build(build);
  }));
  if (!sweep.results.back().is_consistent() || sweep.chosen) return;
  sweep.chosen = sweep.results.back();
  for (const auto& other : config.builds) {
    const bool is_known_change =
        other.canary || other.run.name == config.test.yardstick || other.run.name == build.yardstick;
    if (!is_known_change || &other == &build || !unmet_requirement(other.run).empty()) continue;
    sweep.known_changes.emplace_back(other.run.name,
                                     result_at(amplitude, [&] { return judge_build(other); }));
  }
}

}  // namespace

AmplitudeSweep sweep_amplitudes(BuildRunner& runner, const BuildConfig& build,
                                const std::set<double>& amplitudes) {
  if (runner.uses_tolerance())
    reject(runner.config().file.string(), "the tolerance rule has no ladder", "Use the exact rule");
  if (const auto unmet = unmet_requirement(build.run); !unmet.empty()) {
    reject(build.run.name, "it cannot run here: " + unmet, "Calibrate on a node that can run it");
  }
  AmplitudeSweep sweep;
  for (const double amplitude : amplitudes) try_amplitude(runner, build, amplitude, sweep);
  if (std::ranges::none_of(sweep.results,
                           [](const AmplitudeResult& result) { return result.judgement.has_value(); })) {
    throw Error(sweep.results.back().problem.value());
  }
  return sweep;
}

}  // namespace ensign
