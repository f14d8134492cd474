#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ensign/test_setup.hpp"
#include "features/reference.hpp"
#include "features/rounding.hpp"
#include "workflow/consistency/judgement.hpp"
#include "workflow/consistency/rules.hpp"
#include "workflow/consistency/subsets.hpp"

namespace ensign {

/// Runs in the layout of the judge's reference, and how to judge them.
struct Candidate {
  std::vector<Run> runs;
  std::optional<Precision> precision;
  std::vector<Run> yardstick;  // that has passed `require_detected`
  std::optional<SubsetPlan> subsets;
};

/// Judges runs against a reference by the exact or the classic rule, and holds the features that don't
/// respond to the perturbation to their rounding bounds.
class Judge {
 public:
  Judge(Reference reference, RuleSetup setup);
  Judge(const Judge&) = delete;
  Judge& operator=(const Judge&) = delete;

  [[nodiscard]] const Reference& reference() const { return reference_; }
  /// Rejects a number of runs with which the test could never fail.
  void require_runs(std::size_t runs) const;
  [[nodiscard]] Judgement judge(const Candidate& candidate) const;
  /// Rejects a yardstick that the statistics cannot tell from the reference.
  [[nodiscard]] Judgement require_detected(const Candidate& yardstick, const std::string& name) const;

 private:
  class Trial;

  Reference reference_;
  RuleSetup setup_;
  std::vector<FeatureSpread> spreads_;
  RespondingFeatures responding_;
  std::unique_ptr<StatisticalRule> rule_;
  std::vector<std::size_t> held_;  // the features that are held to a rounding bound
  std::vector<LeftOut> left_out_;
};

/// The faults of all runs, as a judgement holds them.
std::vector<RunProblem> faults_of(const std::vector<Run>& runs);

}  // namespace ensign
