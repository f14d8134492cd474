#include "ensign/verify.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "consistency/exact.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "report/numbers.hpp"
#include "workflow/consistency/selection.hpp"
#include "workflow/gate/consistency_gate.hpp"
#include "workflow/gate/describe_verify.hpp"
#include "workflow/gate/score_gate.hpp"
#include "workflow/scoring/campaign.hpp"

namespace ensign {
namespace {

using Role = BuildResult::Role;

bool is_named(const VerifyOptions& options, const std::string& build) {
  return std::find(options.builds.begin(), options.builds.end(), build) != options.builds.end();
}

/// The builds to report on, with those that cannot run here already concluded.
std::vector<BuildResult> plan_builds(const Config& config, const VerifyOptions& options) {
  for (const auto& name : options.builds) (void)config.build(name);
  if (!config.test.yardstick.empty()) (void)config.build(config.test.yardstick);
  std::vector<BuildResult> results;
  for (const auto& build : config.builds) {
    const auto& name = build.run.name;
    const Role role = name == config.test.yardstick ? Role::yardstick
                      : build.canary                ? Role::canary
                                                    : Role::candidate;
    if (!options.builds.empty() && !is_named(options, name) && role != Role::yardstick) continue;
    auto& result = results.emplace_back(BuildResult{.name = name, .role = role});
    const auto unmet = unmet_requirement(build.run);
    if (unmet.empty()) continue;
    const bool may_skip = build.optional && !is_named(options, name) && role != Role::yardstick;
    result.conclude(may_skip ? BuildResult::State::skipped : BuildResult::State::error, "no GPU here",
                    fmt::format("It cannot run here: {}.", unmet));
  }
  return results;
}

/// The first clause of the cause in "WHERE: CAUSE. REMEDY."
std::string cause_in_brief(std::string_view message) {
  constexpr std::size_t most_bytes = 60;
  message = message.substr(0, std::min(message.find(". "), message.find('\n')));
  if (const auto colon = message.find(": "); colon != std::string_view::npos)
    message.remove_prefix(colon + 2);
  message = message.substr(0, message.find(": "));
  if (message.size() <= most_bytes) return std::string(message);
  return std::string(message.substr(0, message.rfind(' ', most_bytes))) + " ...";
}

/// Turns what a step throws into the build's outcome. False if it threw.
bool attempt(BuildResult& result, const std::function<void()>& step) {
  using enum BuildResult::State;
  try {
    step();
    return true;
  } catch (const Interrupted&) {
    throw;
  } catch (const RunFailure& failure) {
    const auto& run = result.failed_run.emplace(failure.outcome);
    const bool failed = failure.is_models_fault() && result.role != Role::yardstick;
    const char* why = run.state == Outcome::State::timed_out ? "timed out"
                      : failure.is_models_fault()            ? "crashed"
                                                             : "no usable output";
    const char* canary =
        result.role == Role::canary ? "A canary must be caught by the statistics, not by crashing. " : "";
    result.conclude(failed ? fail : error, why, (failed ? canary : "") + run.problem);
  } catch (const ForecastFault& fault) {
    result.conclude(fail, "unsound forecast", fault.what());
  } catch (const Error& problem) {
    result.conclude(error, cause_in_brief(problem.what()), problem.what());
  }
  return false;
}

void judge_builds(Workbench& bench, Verification& verification) {
  const auto& config = bench.config();
  const auto reference = narrowed(verification.accepted.reference, config.test.features);
  ConsistencyGate gate(bench, reference);
  for (auto& result : verification.builds) {
    if (result.role != Role::yardstick || !result.why.empty()) continue;
    attempt(result, [&] { gate.measure_yardstick(config.build(result.name), result); });
  }
  std::vector<std::string> unscored;
  for (auto& result : verification.builds) {
    if (!result.why.empty()) continue;
    const auto& build = config.build(result.name);
    if (!attempt(result, [&] { gate.test(build, result); }) || build.canary || !config.scoring) continue;
    if (bench.can_score(build.run)) {
      attempt(result, [&] { gate_scores(bench, verification.accepted, build.run, result); });
    } else {
      unscored.push_back(result.name);
    }
  }
  if (!unscored.empty())
    verification.notes.push_back(
        fmt::format("Not scored, having no forecast_command: {}.", listed(unscored)));
}

/// The members' timings, unless they come from another CPU or timer and the reference build has run here.
BuildTimes reference_times(const Verification& verification, const std::string& reference_build) {
  const auto& reference = verification.accepted.reference;
  for (const auto& build : verification.builds) {
    if (build.name != reference_build || build.seconds.empty()) continue;
    const auto changes = provenance_changes(reference.provenance, build.provenance);
    const bool moved = std::any_of(changes.begin(), changes.end(), [](const auto& change) {
      return change.name == "CPU" || change.name == "timer";
    });
    if (moved || !reference.recipe) return {build.name, build.seconds};
  }
  return {reference_build, reference.recipe ? reference.recipe->seconds : std::vector<double>{}};
}

void judge_times(const Config& config, Verification& verification) {
  using enum BuildResult::State;
  verification.reference_times = reference_times(verification, config.reference.build);
  for (auto& result : verification.builds) {
    if (result.seconds.empty() || result.role != Role::candidate) continue;
    const auto& build = config.build(result.name);
    const auto& baseline = verification.reference_times.seconds;
    // Set against its own runs, a build could never be too slow.
    const auto others = result.seconds == baseline ? std::vector<double>{} : baseline;
    const auto& times = result.times.emplace(
        judge_run_times({result.name, result.seconds, build.max_slowdown, build.deadline_s}, others));
    if (times.verdict() == Verdict::fail) result.conclude(fail, "too slow", times.reason());
    if (times.verdict() == Verdict::error)
      result.conclude(error, "run times too noisy to judge", times.reason());
  }
}

/// What a pass rules out.
std::string sensitivity(const std::vector<BuildResult>& builds) {
  std::optional<double> detectable;
  std::string allowance;
  for (const auto& build : builds) {
    if (!build.judgement) continue;
    if (build.judgement->finding == Finding::consistent)
      detectable = std::max(detectable, build.judgement->detectable_shift);
    if (build.role != Role::yardstick) continue;
    allowance = fmt::format(" The yardstick lets a detected shift pass if it is surely below {} sigma.",
                            format_number(std::abs(build.judgement->shifts.front().shift_sigma)));
  }
  if (!detectable) return allowance;
  return fmt::format(" A shift of {} sigma in any one feature would have been detected.{}",
                     format_number(*detectable, 2), allowance);
}

std::string pass_summary(const std::vector<BuildResult>& builds) {
  std::vector<std::string> passed;
  std::vector<std::string> caught;
  std::vector<std::string> skipped;
  for (const auto& build : builds) {
    if (build.role == Role::yardstick) continue;
    (build.state == BuildResult::State::skipped ? skipped
     : build.role == Role::canary               ? caught
                                                : passed)
        .push_back(build.name);
  }
  std::vector<std::string> parts;
  if (!passed.empty()) parts.push_back(listed(passed) + " passed");
  if (!caught.empty())
    parts.push_back(listed(caught) + (caught.size() == 1 ? " was" : " were") + " caught, as expected");
  if (!skipped.empty())
    parts.push_back(listed(skipped) + (skipped.size() == 1 ? " was" : " were") + " skipped");
  return join(parts, "; ") + "." + sensitivity(builds);
}

void conclude_verification(const Verification& verification, const Config& config, Report::Content& content) {
  const auto& builds = verification.builds;
  const auto worst = std::max_element(builds.begin(), builds.end(),
                                      [](const auto& a, const auto& b) { return a.state < b.state; });
  if (worst->state > BuildResult::State::pass) {
    std::vector<std::string> names;
    for (const auto& build : builds) {
      if (build.state == worst->state) names.push_back(build.name);
    }
    const bool failed = worst->state == BuildResult::State::fail;
    // A broken yardstick is why the others could not be judged.
    const auto yardstick = std::find_if(builds.begin(), builds.end(), [&](const BuildResult& build) {
      return build.role == Role::yardstick && build.state == worst->state;
    });
    const auto& cause = yardstick == builds.end() ? *worst : *yardstick;
    content.verdict = failed ? Verdict::fail : Verdict::error;
    content.summary = fmt::format("{} {}. {}{}", listed(names), failed ? "failed" : "could not be judged",
                                  names.size() > 1 ? cause.name + ": " : "", cause.reason);
    return;
  }
  const auto was_judged = [](const BuildResult& b) {
    return b.role != Role::yardstick && b.state == BuildResult::State::pass;
  };
  content.verdict = std::any_of(builds.begin(), builds.end(), was_judged) ? Verdict::pass : Verdict::error;
  content.summary =
      content.verdict == Verdict::pass
          ? pass_summary(builds)
          : fmt::format("{}: no build was judged. Name one that can run here, other than the yardstick.",
                        config.file.string());
}

void note_reference(const Config& config, Verification& verification) {
  const auto& accepted = verification.accepted;
  const std::size_t members = accepted.reference.members.runs.size();
  if (members < config.reference.members && accepted.reference.recipe) {
    verification.notes.push_back(
        fmt::format("The reference has {} members, not the config's {}: `ensign reference` grows it.",
                    members, config.reference.members));
  }
  if (accepted.written)
    verification.notes.push_back(
        fmt::format("Wrote {}. Keep it: it is the baseline from now on.", accepted.reference.name));
}

}  // namespace

Report verify(const VerifyOptions& options) {
  Workbench bench(read_config(options.config));
  const auto& config = bench.config();
  Verification verification{.builds = plan_builds(config, options)};
  if (config.test.rule.rule == "exact" && !options.frozen &&
      !std::filesystem::exists(config.reference.file)) {
    require_enough_runs(config.reference.members, config.test.runs, config.test.rule.alpha);
  }
  verification.accepted = obtain_reference(bench, {.frozen = options.frozen});
  note_reference(config, verification);
  judge_builds(bench, verification);
  judge_times(config, verification);
  verification.notes.insert(verification.notes.end(), bench.retries().begin(), bench.retries().end());

  Report::Content content{.command = "verify",
                          .title = "Verification of builds",
                          .sections = describe_verification(verification),
                          .checks = verification_checks(verification),
                          .inputs = {config.file.string(), config.reference.file.string()},
                          .json = verification_json(verification),
                          .csv = verification_csv(verification)};
  if (const auto& scoring = config.scoring) {
    content.inputs.insert(content.inputs.end(), scoring->setup.truth.begin(), scoring->setup.truth.end());
    if (!scoring->setup.climatology.empty()) content.inputs.push_back(scoring->setup.climatology);
  }
  conclude_verification(verification, config, content);
  return Report(std::move(content));
}

}  // namespace ensign
