#include "workflow/consistency/rules.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign {

RespondingFeatures::RespondingFeatures(const Reference& reference, const std::vector<FeatureSpread>& spreads)
    : columns(responding_features(spreads)),
      members(values_of(reference.members.runs).select_columns(columns)) {
  for (const auto column : columns) {
    names.push_back(reference.members.layout.features[column].name);
    sigma_floor.push_back(spreads[column].sigma_floor);
  }
}

void check_rule_setup(const RuleSetup& setup) {
  const std::vector<std::string> rules{"exact", "classic", "tolerance"};
  if (std::find(rules.begin(), rules.end(), setup.rule) == rules.end()) {
    reject("rule", fmt::format("there is no rule '{}'", setup.rule), suggest(setup.rule, rules));
  }
  if (!(setup.alpha > 0 && setup.alpha < 1)) {
    reject("alpha", fmt::format("{} is not a false-alarm rate", setup.alpha),
           "Give one between 0 and 1, such as 0.005");
  }
}

}  // namespace ensign
