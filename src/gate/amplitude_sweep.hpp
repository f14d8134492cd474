#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "consistency/judgement.hpp"
#include "gate/build_runner.hpp"

namespace ensign {

/// A build against an ensemble that was run at one amplitude.
struct AmplitudeResult {
  double amplitude = 0;
  std::optional<Judgement> judgement;
  std::optional<Error> problem;  // in its place: the amplitude had no effect, or blew the model up

  [[nodiscard]] bool is_consistent() const { return judgement && judgement->passed(); }
};

struct AmplitudeSweep {
  std::vector<AmplitudeResult> results;   // ascending
  std::optional<AmplitudeResult> chosen;  // the first at which the build is consistent
  std::vector<std::pair<std::string, AmplitudeResult>>
      known_changes;  // the canaries and the yardstick, at that one
};

/// Leaves the reference file alone. Rejects a sweep in which no amplitude could be judged.
AmplitudeSweep sweep_amplitudes(BuildRunner& runner, const BuildConfig& build,
                                const std::set<double>& amplitudes);

}  // namespace ensign
