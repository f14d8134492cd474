#include "speed/run_times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "stats/distributions.hpp"

namespace ensign {
namespace {

constexpr double accepted_share_late = 0.05;

struct LogTimes {
  double count = 0;
  double mean = 0;
  double variance = 0;

  explicit LogTimes(const std::vector<double>& seconds) : count(static_cast<double>(seconds.size())) {
    for (const double time : seconds) mean += std::log(time) / count;
    for (const double time : seconds)
      variance += std::pow(std::log(time) - mean, 2) / std::max(1.0, count - 1);
  }
};

/// Welch's interval on the logarithms.
Ratio speed_up_over(const LogTimes& reference, const LogTimes& build) {
  Ratio ratio{std::exp(reference.mean - build.mean)};
  if (reference.count < 2 || build.count < 2) return ratio;
  const double ours = build.variance / build.count;
  const double theirs = reference.variance / reference.count;
  double half_width = 0;
  if (ours + theirs > 0) {
    const double degrees = std::pow(ours + theirs, 2) /
                           (ours * ours / (build.count - 1) + theirs * theirs / (reference.count - 1));
    half_width = student_beyond(0.025, degrees) * std::sqrt(ours + theirs);
  }
  ratio.low = ratio.value * std::exp(-half_width);
  ratio.high = ratio.value * std::exp(half_width);
  return ratio;
}

TimeGate slowdown_gate(const RunTimes& times, double limit) {
  TimeGate gate{"max_slowdown", limit};
  if (!times.speed_up || !times.speed_up->low || !times.speed_up->high) {
    gate.reason = "too few timings to judge max_slowdown: the build and the reference each need 2 runs";
    return gate;
  }
  const double least = 1 / *times.speed_up->high;
  const double most = 1 / *times.speed_up->low;
  const std::string finding =
      fmt::format("takes {} times as long as the reference (95% interval {} to {})",
                  format_number(1 / times.speed_up->value), format_number(least), format_number(most));
  if (most <= limit) {
    gate.verdict = Verdict::pass;
    gate.reason = fmt::format("{}, within max_slowdown = {}", finding, format_plain(limit));
  } else if (least > limit) {
    gate.verdict = Verdict::fail;
    gate.reason = fmt::format("too slow: {}, beyond max_slowdown = {}", finding, format_plain(limit));
  } else {
    gate.reason = fmt::format("too noisy to judge max_slowdown = {}: {}; raise runs under [test]",
                              format_plain(limit), finding);
  }
  return gate;
}

/// A delivery window is about every run, not the typical one.
TimeGate deadline_gate(const RunTimes& times, double limit) {
  TimeGate gate{"deadline_s", limit};
  const std::vector<double>& seconds = times.build.seconds;
  if (!times.next_run_bound) {
    gate.reason = "too few timings to judge deadline_s: it takes 2 runs";
    return gate;
  }
  const auto late = std::ranges::count_if(seconds, [&](double time) { return time > limit; });
  const std::string finding =
      fmt::format("{} of {} missed the deadline of {}, the slowest taking {}", late,
                  counted(seconds.size(), "run"), format_seconds(limit), format_seconds(times.slowest));
  const double bound = std::max(*times.next_run_bound, times.slowest);
  if (bound <= limit) {
    gate.verdict = Verdict::pass;
    gate.reason = fmt::format("meets the deadline of {} with a margin of {} left", format_seconds(limit),
                              format_seconds(limit - bound));
  } else if (binomial_interval(static_cast<double>(late), static_cast<double>(seconds.size())).low >
             accepted_share_late) {
    gate.verdict = Verdict::fail;
    gate.reason = "too slow: " + finding;
  } else {
    gate.reason =
        fmt::format("too noisy to judge deadline_s: {}, and another could take {}; raise runs under [test]",
                    finding, format_seconds(bound));
  }
  return gate;
}

}  // namespace

Verdict RunTimes::verdict() const {
  Verdict worst = Verdict::pass;
  for (const TimeGate& gate : gates) {
    if (worst != Verdict::fail && gate.verdict != Verdict::pass) worst = gate.verdict;
  }
  return worst;
}

std::string RunTimes::reason() const {
  const auto gate = std::ranges::find(gates, verdict(), &TimeGate::verdict);
  return gate == gates.end() ? "" : gate->reason;
}

RunTimes judge_run_times(BuildTimes build, std::vector<double> reference) {
  const auto is_no_timing = [](double time) { return !std::isfinite(time) || time <= 0; };
  std::erase_if(build.seconds, is_no_timing);
  std::erase_if(reference, is_no_timing);
  RunTimes times{build};
  if (!build.seconds.empty()) {
    const LogTimes logs(build.seconds);
    times.typical = std::exp(logs.mean);
    times.fastest = std::ranges::min(build.seconds);
    times.slowest = std::ranges::max(build.seconds);
    if (!reference.empty()) times.speed_up = speed_up_over(LogTimes(reference), logs);
    if (logs.count >= 2) {
      const double spread = std::sqrt(logs.variance * (1 + 1 / logs.count));
      times.next_run_bound =
          times.typical * std::exp(student_beyond(accepted_share_late, logs.count - 1) * spread);
    }
  }
  if (build.max_slowdown) times.gates.push_back(slowdown_gate(times, *build.max_slowdown));
  if (build.deadline_s) times.gates.push_back(deadline_gate(times, *build.deadline_s));
  return times;
}

}  // namespace ensign
