#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "consistency/judge.hpp"
#include "gate/accepted_reference.hpp"
#include "gate/build_result.hpp"
#include "gate/build_runner.hpp"

namespace ensign {

/// Runs builds and tests them against a reference. Its calls throw RunFailure and Error.
class ConsistencyGate {
 public:
  /// `reference` is already narrowed to the config's features.
  ConsistencyGate(BuildRunner& runner, const Reference& reference);

  /// Call before `test`, where the config has a yardstick.
  void measure_yardstick(const BuildConfig& build, BuildResult& result);
  void test(const BuildConfig& build, BuildResult& result);

 private:
  [[nodiscard]] bool may_take_shortcut(const BuildConfig& build) const;
  /// Runs the build with fresh seeds, and admits those runs after `also`.
  Candidate run_perturbed(const BuildConfig& build, const std::string& batch, BuildResult& result,
                          std::vector<FinishedRun> also = {});
  Judgement judge_unperturbed(const BuildConfig& build, BuildResult& result);
  /// By twins if they settle it, and otherwise by the batch "test".
  Judgement judge_first(const BuildConfig& build, BuildResult& result,
                        const std::function<Judgement(const Candidate&)>& judge);
  Judgement judge_with_yardstick(const Candidate& candidate, BuildResult& result);
  const std::optional<Candidate>& yardstick_less_drift();

  BuildRunner& runner_;
  Judge judge_;
  std::optional<Candidate> yardstick_;
  std::optional<Candidate> yardstick_less_drift_;
  bool knows_drift_ = false;
};

}  // namespace ensign
