#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "consistency/judgement.hpp"
#include "consistency/rules.hpp"
#include "consistency/subsets.hpp"

namespace ensign {

struct JudgingOptions {
  const Candidate* yardstick = nullptr;  // that has passed `require_detected`
  std::optional<SubsetPlan> subsets;
};

/// What every judgement starts from: the counts, the coverage, the notes and any invalid values.
Judgement opening_judgement(const Reference& reference, const Candidate& candidate, const Rule& rule);

/// Judges candidates against one reference by one rule. Under every rule, invalid values fail. Under a
/// statistical one, the features that don't respond to the perturbation are held to their rounding bounds,
/// and a digest's fields to the members' distances.
class Judge {
 public:
  /// Rejects a reference that the rule cannot use.
  Judge(Reference reference, RuleSetup setup);
  Judge(const Judge&) = delete;
  Judge& operator=(const Judge&) = delete;

  /// The reference as the rule sees it: candidates must be admitted by this one.
  [[nodiscard]] const Reference& reference() const { return reference_; }
  [[nodiscard]] const Rule& rule() const { return rule_; }
  /// Rejects a number of runs with which the test could never fail.
  void require_runs(std::size_t runs) const;
  [[nodiscard]] Judgement judge(const Candidate& candidate, const JudgingOptions& options = {}) const;
  /// Rejects a yardstick that the statistics cannot tell from the reference.
  [[nodiscard]] Judgement require_detected(const Candidate& yardstick, const std::string& name) const;

 private:
  class StatisticalTest;
  void decide_statistically(const Candidate& candidate, const JudgingOptions& options,
                            Judgement& judgement) const;

  Reference reference_;
  RuleSetup setup_;
  const Rule& rule_;
  std::vector<FeatureSpread> spreads_;
  std::vector<SlabSpread> slab_spreads_;
  RespondingFeatures responding_;
  std::unique_ptr<StatisticalRule> statistic_;
  std::vector<std::size_t> held_;  // the features that are held to a rounding bound
  std::vector<LeftOut> left_out_;
};

}  // namespace ensign
