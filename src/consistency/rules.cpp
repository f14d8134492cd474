#include "consistency/rules.hpp"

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
    fields.push_back(reference.members.layout.features[column].field);
  }
}

const std::vector<Rule>& rules() {
  static const std::vector<Rule> table{exact_rule(), classic_rule(), tolerance_rule()};
  return table;
}

std::vector<std::string> rule_names() {
  std::vector<std::string> names{std::string(automatic_rule), std::string(twin_rule)};
  for (const Rule& rule : rules()) names.emplace_back(rule.name);
  return names;
}

const Rule& rule_of(const RuleSetup& setup) {
  const std::string name = setup.rule == automatic_rule || setup.rule == twin_rule ? "exact" : setup.rule;
  const auto rule = std::ranges::find(rules(), name, [](const Rule& row) { return std::string(row.name); });
  if (rule == rules().end())
    reject("rule", fmt::format("there is no rule '{}'", setup.rule), suggest(setup.rule, rule_names()));
  if (!(setup.alpha > 0 && setup.alpha < 1)) {
    reject("alpha", fmt::format("{} is not a false-alarm rate", setup.alpha),
           "Give one between 0 and 1, such as 0.005");
  }
  return *rule;
}

}  // namespace ensign
