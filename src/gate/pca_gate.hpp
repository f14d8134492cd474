#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>
#include "consistency/judge.hpp"
#include "gate/build_result.hpp"
#include "gate/build_runner.hpp"

namespace ensign {

/// Tests one build by runs with fresh seeds, or under the tolerance rule by an unperturbed one. Its calls
/// throw RunFailure and Error.
class PcaGate {
 public:
  /// `parent` is already narrowed to the build's features. `yardstick` is the runs of the one that may excuse
  /// it: none if that is not sound, and null if there is no such build.
  PcaGate(BuildRunner& runner, const BuildConfig& build, const Reference& parent,
          const std::vector<FinishedRun>* yardstick);

  Judgement judge(BuildResult& result);

  /// Runs the build as a yardstick, and rejects one that is not detected.
  std::vector<FinishedRun> measure_as_yardstick(BuildResult& result);

 private:
  /// Adds runs with fresh seeds to a batch, up to `count`.
  void run_perturbed(const BuildConfig& build, const std::string& batch, std::size_t count,
                     std::vector<FinishedRun>& runs, BuildResult& result);
  /// The judgement of twins that are bit-identical or faulty. Otherwise absent, and `differing` has those
  /// that fresh seeds might not repeat.
  std::optional<Judgement> judge_by_shortcut(const BuildConfig& build, std::vector<FinishedRun>& differing,
                                             BuildResult& result);
  Judgement judge_batch(const std::string& batch, const std::vector<FinishedRun>& also, BuildResult& result);
  Judgement judge_with_yardstick(const Candidate& candidate, BuildResult& result);
  std::optional<Candidate> less_drift(const Candidate& yardstick);

  BuildRunner& runner_;
  const BuildConfig& build_;
  Judge judge_;
  const std::vector<FinishedRun>* yardstick_;
};

}  // namespace ensign
