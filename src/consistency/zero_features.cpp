#include "consistency/zero_features.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>
#include "consistency/slab_spread.hpp"
#include "core/text.hpp"
#include "stats/distributions.hpp"

namespace ensign {
namespace {

/// By field, the largest of its features in any member.
std::vector<double> field_sizes(const Ensemble& members) {
  std::vector<double> sizes(members.layout.fields.size());
  for (std::size_t column = 0; column < members.layout.features.size(); ++column) {
    const Feature& feature = members.layout.features[column];
    double& size = sizes[feature.field];
    size = std::max(size, feature.magnitude);
    for (const Run& member : members.runs) size = std::max(size, std::abs(member.values[column]));
  }
  return sizes;
}

}  // namespace

std::vector<double> rare_event_bounds(const Ensemble& members, const std::vector<FeatureSpread>& spreads,
                                      const std::vector<Run>& runs, double alpha) {
  const std::vector<double> sizes = field_sizes(members);
  std::vector<double> bounds(spreads.size());
  for (std::size_t column = 0; column < spreads.size(); ++column) {
    const Feature& feature = members.layout.features[column];
    if (feature.magnitude > 0 || spreads[column].range > 0 || spreads[column].mean != 0) continue;
    const auto events = static_cast<std::size_t>(
        std::ranges::count_if(runs, [&](const Run& run) { return run.values[column] != 0; }));
    const double chance =
        combinations(runs.size(), events) / combinations(runs.size() + members.runs.size(), events);
    if (events == 0 || events == runs.size() || chance <= alpha / 10) continue;
    bounds[column] = sizes[feature.field] > 0 ? sizes[feature.field] : absurd_value;
  }
  return bounds;
}

std::string zero_variables_note(const std::vector<std::string>& variables) {
  return "Zero throughout: " + listed(variables, 30) +
         ". The run never exercised the processes behind these, so a bug in them would pass. Start from a "
         "spun-up state, or run for longer.";
}

std::vector<std::string> zero_variables(const Ensemble& members) {
  const std::vector<double> sizes = field_sizes(members);
  std::vector<std::string> names;
  for (std::size_t field = 0; field < sizes.size(); ++field) {
    if (sizes[field] == 0) names.push_back(members.layout.fields[field].name);
  }
  return names;
}

}  // namespace ensign
