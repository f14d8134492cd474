#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workflow/consistency/judge.hpp"
#include "workflow/gate/build_result.hpp"
#include "workflow/gate/workbench.hpp"

namespace ensign {

/// Runs builds and tests them against a reference. Its calls throw RunFailure and Error.
class ConsistencyGate {
 public:
  /// `reference` is already narrowed to the config's features.
  ConsistencyGate(Workbench& bench, const Reference& reference);

  /// Call before `test`, where the config has a yardstick.
  void measure_yardstick(const BuildConfig& build, BuildResult& result);
  void test(const BuildConfig& build, BuildResult& result);

 private:
  [[nodiscard]] bool may_take_shortcut(const BuildConfig& build) const;
  std::optional<Judgement> try_twin(const BuildConfig& build, BuildResult& result);
  Candidate run_perturbed(const BuildConfig& build, const std::string& batch, BuildResult& result);
  Judgement judge_unperturbed(const BuildConfig& build, BuildResult& result);
  Judgement judge_perturbed(const BuildConfig& build, const std::string& batch, BuildResult& result);
  const std::vector<Run>& yardstick_less_drift();

  Workbench& bench_;
  const Reference& reference_;
  std::optional<Judge> judge_;  // absent under the tolerance rule
  std::vector<Run> yardstick_;
  std::optional<std::vector<Run>> yardstick_less_drift_;
};

}  // namespace ensign
