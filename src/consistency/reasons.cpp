#include "consistency/reasons.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "consistency/rules.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"

namespace ensign {
namespace {

std::string problem_text(const RunProblem& problem) {
  return fmt::format("in {}, {} {}", problem.run, problem.variable, problem.problem);
}

const Shift& first_beyond_bound(const Judgement& judgement) {
  return *std::find_if(judgement.shifts.begin(), judgement.shifts.end(),
                       [](const Shift& shift) { return shift.bound && shift.differs; });
}

std::string beyond_bound_text(const Judgement& judgement, const std::string& bound) {
  const auto& shift = first_beyond_bound(judgement);
  return fmt::format("{} moved by {}, beyond its {} of {}", shift.feature,
                     with_units(format_signed(shift.shift), shift.units), bound,
                     format_number(shift.bound.value_or(0)));
}

std::string statistic_text(const Judgement& judgement) {
  if (judgement.subsets) {
    return fmt::format("{} of {} subsets of {} fail", judgement.subsets->failed, judgement.subsets->total,
                       counted(judgement.subsets->size, "run"));
  }
  if (judgement.p_value) return "p = " + format_p_value(*judgement.p_value);
  if (!judgement.judged_components) {
    return fmt::format("at most {} of a tolerance",
                       format_percent(std::abs(judgement.shifts.front().shift) /
                                      judgement.shifts.front().bound.value_or(1)));
  }
  const auto failing = std::count_if(judgement.components.begin(), judgement.components.end(),
                                     [](const Component& component) { return component.failing; });
  return fmt::format("{} of {} components fail", failing, *judgement.judged_components);
}

std::string ratio_text(const YardstickComparison& yardstick) {
  const auto& ratio = yardstick.result.ratio;
  return fmt::format("{} times the yardstick's ({} to {})", format_number(ratio.estimate, 2),
                     format_number(ratio.low, 2), format_number(ratio.high, 2));
}

std::string yardstick_text(const YardstickComparison& yardstick) {
  const auto size = "Its largest shift is " + ratio_text(yardstick);
  if (yardstick.result.within) return size + ".";
  if (!yardstick.result.smaller) return size + ", which does not show it to be smaller.";
  if (yardstick.result.stray_run) return size + ", but one run lies far beyond the yardstick.";
  std::vector<std::string> names;
  for (const auto& excess : yardstick.exceeding) names.push_back(excess.feature);
  return fmt::format("{}, but it exceeds the yardstick in {}, which strict mode forbids.", size,
                     listed(names, 4));
}

/// What the statistics saw, where they saw something.
std::string detection_text(const Judgement& judgement) {
  const bool mean_moved = judgement.raised(Alarm::pattern) || judgement.raised(Alarm::feature) ||
                          judgement.raised(Alarm::components) || judgement.raised(Alarm::dependent_feature);
  if (!mean_moved && !judgement.wild_runs.empty()) return problem_text(judgement.wild_runs.front());
  if (!mean_moved && judgement.spread_ratio) {
    return fmt::format("the runs' spread is {} times the members' ({})",
                       format_number(*judgement.spread_ratio, 2), statistic_text(judgement));
  }
  const auto& worst = judgement.shifts.front();
  const bool only_together = !judgement.raised(Alarm::feature) && std::abs(worst.shift_sigma) < 3;
  return fmt::format("{}{} is {} sigma off ({})",
                     only_together ? "the features have moved against each other, though at most " : "",
                     worst.feature, format_sigma(worst.shift_sigma), statistic_text(judgement));
}

std::string far_field_text(const FarField& far) {
  return fmt::format("{} is {} (RMS) from the members' mean, beyond the limit of {}, in {}.",
                     far.run.empty() ? "every run" : far.run,
                     with_units(format_number(far.place.size.value_or(0), 2), far.place.units),
                     format_number(far.limit, 2), location_text(far.place.location));
}

std::string twin_text(const Judgement& judgement, const TwinResult& twin) {
  const std::string runs = counted(twin.runs, "twin");
  if (!judgement.place) {
    return fmt::format("{} stay within ten times the rounding of {}, and use at most {} of that allowance.",
                       runs, listed(twin.trusted), format_percent(twin.excess.worst()));
  }
  const FaultPlace& place = *judgement.place;
  return fmt::format(
      "the twins first differ from their members in {}, by {} (RMS). The worst difference in {} is {} times "
      "its limit.",
      location_text(place.location), with_units(format_number(place.size.value_or(0), 2), place.units), runs,
      format_number(twin.excess.worst(), 2));
}

std::string failure_text(const Judgement& judgement) {
  if (!judgement.faults.empty()) return problem_text(judgement.faults.front()) + ".";
  if (judgement.twin) return twin_text(judgement, *judgement.twin);
  if (judgement.far_field && !judgement.raised(Alarm::rounding_bound)) {
    const std::string means = judgement.alarms.size() > 1 ? detection_text(judgement) + ". Also, " : "";
    return means + far_field_text(*judgement.far_field) +
           (judgement.yardstick ? " " + yardstick_text(*judgement.yardstick) : "");
  }
  if (judgement.raised(Alarm::tolerance)) return beyond_bound_text(judgement, "tolerance") + ".";
  if (judgement.raised(Alarm::rounding_bound)) {
    const auto broken = beyond_bound_text(judgement, "rounding bound") + ".";
    return judgement.alarms.size() == 1
               ? broken
               : fmt::format("{} The statistics fail too ({}).", broken, statistic_text(judgement));
  }
  return detection_text(judgement) + "." +
         (judgement.yardstick ? " " + yardstick_text(*judgement.yardstick) : "");
}

std::string sensitivity_text(const Judgement& judgement) {
  if (judgement.rule->is_unperturbed())
    return " Any shift beyond 5 times the ensemble's largest would have been caught.";
  if (!judgement.detectable_shift) return "";
  return fmt::format(" A shift of {} sigma in any one feature would have been caught.",
                     format_number(*judgement.detectable_shift, 2));
}

bool is_nearly_all_far_off(const Judgement& judgement) {
  double tested = 0;
  double far = 0;
  for (const auto& shift : judgement.shifts) {
    if (shift.bound) continue;
    ++tested;
    far += std::abs(shift.shift_sigma) > 10 ? 1 : 0;
  }
  return tested >= 3 && far >= 0.75 * tested;
}

bool is_float_rounding(const Judgement& judgement) {
  if (judgement.passed() || judgement.shifts.empty()) return false;
  const auto& worst = judgement.shifts.front();
  return !worst.bound && std::abs(worst.shift_sigma) > 100 &&
         std::abs(worst.shift) < 1e-5 * std::abs(worst.reference_mean) &&
         worst.sigma < 1e-9 * std::abs(worst.reference_mean);
}

const Shift* far_in_one_run(const Judgement& judgement) {
  if (!judgement.judged_components || judgement.finding != Finding::consistent) return nullptr;
  for (const auto& shift : judgement.shifts) {
    const auto is_far = [](double sigmas) { return std::abs(sigmas) > 10; };
    if (!shift.bound && std::any_of(shift.run_sigmas.begin(), shift.run_sigmas.end(), is_far)) return &shift;
  }
  return nullptr;
}

}  // namespace

std::string location_text(const Location& location) {
  std::string text = location.variable;
  if (location.time) text += " at " + *location.time;
  if (location.level) text += ", on level " + format_plain(*location.level);
  std::vector<std::string> position;
  if (const auto north = location.latitude)
    position.push_back(fmt::format("{:.1f}{}", std::abs(*north), *north < 0 ? 'S' : 'N'));
  if (location.longitude) {
    const double east = std::remainder(*location.longitude, 360.0);
    position.push_back(fmt::format("{:.1f}{}", std::abs(east), east < 0 ? 'W' : 'E'));
  }
  if (!position.empty()) text += (position.size() == 1 ? ", along " : ", near ") + join(position, " ");
  return text;
}

std::string coverage_text(const Coverage& coverage) {
  std::string covered = fmt::format("The test covers {} at {}.", counted(coverage.variables, "variable"),
                                    counted(coverage.times, "output time"));
  if (coverage.lacking.empty()) return covered;
  return fmt::format("{} The reference lacks {}, which {} not tested.", covered, listed(coverage.lacking),
                     coverage.lacking.size() == 1 ? "is" : "are");
}

std::vector<std::string> coverage_notes(const Coverage& coverage) {
  std::vector<std::string> notes;
  if (!coverage.lacking.empty())
    notes.push_back(fmt::format("Not in the reference, and so not tested: {}.", listed(coverage.lacking)));
  if (!coverage.left_out.empty())
    notes.push_back(fmt::format("Excluded, and so not tested: {}.", listed(coverage.left_out)));
  if (!coverage.idle_excludes.empty()) {
    notes.push_back(fmt::format("These entries of exclude match no variable, so check their spelling: {}.",
                                listed(coverage.idle_excludes)));
  }
  return notes;
}

std::string short_reason(const Judgement& judgement) {
  if (judgement.finding == Finding::identical) return "equal to a reference member";
  if (!judgement.faults.empty()) return "NaN, Inf or a changed mask in " + judgement.faults.front().variable;
  if (judgement.twin) {
    return judgement.place ? location_text(judgement.place->location)
                           : fmt::format("{}, at {} of the limit", counted(judgement.runs, "twin"),
                                         format_percent(judgement.twin->excess.worst()));
  }
  if (judgement.raised(Alarm::tolerance))
    return first_beyond_bound(judgement).feature + " beyond its tolerance";
  if (judgement.raised(Alarm::rounding_bound))
    return first_beyond_bound(judgement).feature + " beyond its rounding bound";
  const bool only_far =
      judgement.alarms.size() == 1 || (judgement.yardstick && judgement.yardstick->result.within);
  if (judgement.far_field && only_far) return location_text(judgement.far_field->place.location);
  if (const auto& yardstick = judgement.yardstick) {
    if (!yardstick->result.within && yardstick->result.smaller) {
      return yardstick->result.stray_run ? "a wild run"
                                         : "exceeds the yardstick in " + yardstick->exceeding.at(0).feature;
    }
    return format_number(yardstick->result.ratio.estimate, 2) + " times the yardstick";
  }
  if (judgement.alarms == std::vector{Alarm::wild_run}) return "a wild run";
  return statistic_text(judgement);
}

std::string full_reason(const Judgement& judgement) {
  switch (judgement.finding) {
    case Finding::identical:
      return "Identical to the reference: no feature differs at all, so any shift would have been caught.";
    case Finding::consistent:
      if (judgement.twin) return "Consistent with the reference: " + twin_text(judgement, *judgement.twin);
      return fmt::format("Consistent with the reference: {}.{}", statistic_text(judgement),
                         sensitivity_text(judgement));
    case Finding::within_yardstick: {
      const auto& yardstick = judgement.yardstick.value();
      return fmt::format(
          "Detected, but within the yardstick: {}. {} A shift of {} sigma would have been caught.",
          detection_text(judgement), yardstick_text(yardstick),
          format_number(yardstick.result.yardstick.size.low));
    }
    case Finding::inconsistent: break;
  }
  return "Inconsistent with the reference: " + failure_text(judgement);
}

std::string largest_shifts(const Judgement& judgement, std::size_t count) {
  std::vector<std::string> items;
  for (const auto* shift : worst_by_variable(judgement)) {
    if (items.size() == count || shift->shift_sigma == 0 || judgement.twin) break;
    items.push_back(shift->variable + " " + format_sigma(shift->shift_sigma));
  }
  return join(items, ", ");
}

std::optional<std::string> first_differing_time(const Judgement& judgement) {
  if (judgement.place) return judgement.place->location.time;
  const Shift* first = first_differing_shift(judgement);
  if (first == nullptr || !first->time || judgement.alarms.empty()) return std::nullopt;
  return judgement.times[*first->time];
}

std::vector<std::string> hints(const Judgement& judgement) {
  std::vector<std::string> found;
  if (judgement.twin) {
    if (judgement.passed()) return found;
    found.emplace_back(
        "Look at the code that computes this variable, or feeds it, at that place. `ensign bisect` finds the "
        "commit that brought the difference.");
    if (judgement.twin->dithered)
      found.emplace_back(
          "Dither biases fields that are not linear in the state, such as a wind speed. Exclude those from "
          "this build.");
    return found;
  }
  if (!judgement.passed() && judgement.could_use_trust) {
    found.emplace_back(
        "The PCA test can fail an honest fp32 build, whose rounding is the same in every run. To tell "
        "rounding from a bug, trust the CPU's fp32 build of the same source: name it in `trusted` under "
        "[reference], or give its runs to `summarize --trusted`. The twin test then decides.");
  }
  if (const auto time = first_differing_time(judgement); time && judgement.times.size() > 1) {
    found.push_back(fmt::format("The first output time that differs is {}.", *time));
  }
  if (!judgement.passed() && is_nearly_all_far_off(judgement)) {
    found.emplace_back(
        "Nearly every feature is far off. Before looking for a bug, check for a wrong output time or "
        "configuration: run length, time step, initial state, namelist.");
  }
  if (judgement.raised(Alarm::rounding_bound)) {
    found.emplace_back(
        "A feature that does not vary in the reference has moved, as a leak would move it. If the build "
        "computes in a shorter type than it writes, state its precision.");
  }
  if (is_float_rounding(judgement)) {
    found.emplace_back(
        "The largest shift is about as small as a float's rounding. If this build computes in single "
        "precision, the "
        "amplitude is too small for it: `ensign calibrate --amplitudes` finds one that is not.");
  }
  if (const auto* shift = far_in_one_run(judgement)) {
    found.push_back(
        fmt::format("A run is over 10 sigma off in {}, which the classic rule lets pass. Try the exact rule.",
                    shift->feature));
  }
  const auto& wild = judgement.wild_runs;
  if (!wild.empty() && wild.size() * 2 <= judgement.runs && judgement.finding != Finding::within_yardstick) {
    found.push_back(
        fmt::format("A wild run may be an intermittent fault, such as a race: {}.", problem_text(wild[0])));
  }
  return found;
}

}  // namespace ensign
