#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ensign/report.hpp"

namespace ensign {

/// A build's timings, and the limits that its config sets.
struct BuildTimes {
  std::string name;
  std::vector<double> seconds;
  std::optional<double> max_slowdown;
  std::optional<double> deadline_s;
};

/// An estimate with its 95% interval, which takes at least two runs.
struct Ratio {
  double value = 1;
  std::optional<double> low;
  std::optional<double> high;
};

/// `error` means too noisy to judge.
struct TimeGate {
  std::string name;  // its config key
  double limit = 0;
  Verdict verdict = Verdict::error;
  std::string reason;
};

struct RunTimes {
  BuildTimes build;
  double typical = 0;  // the geometric mean, since the noise multiplies
  double fastest = 0;
  double slowest = 0;
  std::optional<Ratio> speed_up;
  std::optional<double> next_run_bound;  // a further run takes less, with 95% confidence
  std::vector<TimeGate> gates;

  /// The worst of the gates', a fail being worse than noise; `pass` without gates.
  [[nodiscard]] Verdict verdict() const;
  /// That gate's reason.
  [[nodiscard]] std::string reason() const;
};

/// `reference` is the timings of the reference's members. Either list may be empty; timings that are not
/// positive are left out.
RunTimes judge_run_times(BuildTimes build, std::vector<double> reference);

}  // namespace ensign
