#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "consistency/classic.hpp"
#include "ensign/test_setup.hpp"
#include "features/reference.hpp"
#include "features/rounding.hpp"
#include "workflow/consistency/judgement.hpp"

// The statistical rules behind one interface.
namespace ensign {

/// The features of a reference that respond to its perturbation.
struct RespondingFeatures {
  RespondingFeatures(const Reference& reference, const std::vector<FeatureSpread>& spreads);

  std::vector<std::size_t> columns;  // in the reference's layout
  std::vector<std::string> names;
  std::vector<double> sigma_floor;
  Matrix members;
};

/// All matrices have the responding features as their columns.
class StatisticalRule {
 public:
  virtual ~StatisticalRule() = default;

  struct Decision {
    std::vector<Alarm> alarms;
    std::optional<double> p_value;
    std::optional<double> detectable_shift;  // only where it depends on the runs
  };
  /// Safe to call from several threads.
  [[nodiscard]] virtual Decision decide(const Matrix& runs) const = 0;
  /// Decides, and fills in the rule's part of the judgement. `shifts` has an entry per column.
  virtual Decision explain(const Matrix& runs, const std::vector<std::string>& run_names,
                           const std::vector<Shift*>& shifts, Judgement& judgement) const = 0;

  /// The number of runs that it judges at a time, or 0 for any.
  [[nodiscard]] virtual std::size_t fixed_runs() const { return 0; }
  /// Rejects a number of runs with which it could never fail.
  virtual void require_runs(std::size_t runs) const = 0;
  /// The columns that it cannot use, with the reason.
  [[nodiscard]] virtual std::vector<LeftOutColumn> left_out() const { return {}; }
};

/// `features` must outlive the rule.
std::unique_ptr<StatisticalRule> make_exact_rule(const RespondingFeatures& features, const RuleSetup& setup);
std::unique_ptr<StatisticalRule> make_classic_rule(const RespondingFeatures& features,
                                                   const Reference& reference, const RuleSetup& setup);

/// Fits the classic rule, with PyCECT's defaults for its MPAS and CAM summaries where the set-up has none.
ClassicFit fit_classic_rule(const Matrix& members, const Reference& reference, const RuleSetup& setup);

/// Rejects an unknown rule and a senseless alpha.
void check_rule_setup(const RuleSetup& setup);

}  // namespace ensign
