#include "workflow/consistency/selection.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign {
namespace {

FeatureSet parse_feature_set(const std::string& name) {
  if (name == "rich") return FeatureSet::rich;
  if (name == "means" || name.empty()) return FeatureSet::means;
  reject("features", fmt::format("there is no set '{}'", name), suggest(name, {"means", "rich"}));
}

Ensemble narrowed_ensemble(const Ensemble& ensemble, const VariableFilter& filter, bool means_only,
                           const std::string& name) {
  const auto& layout = ensemble.layout;
  std::vector<std::string> variables;
  std::vector<std::string> excluded;
  for (const auto& field : layout.fields) {
    variables.push_back(field.name);
    if (!filter.keeps(field.name)) excluded.push_back(field.name);
  }
  filter.require(variables, name);
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < layout.features.size(); ++column) {
    const auto& feature = layout.features[column];
    const bool is_mean = feature.statistic == Statistic::mean && feature.place.empty();
    if (filter.keeps(variables[feature.field]) && (is_mean || !means_only)) columns.push_back(column);
  }
  auto kept = keep_features(ensemble, columns);
  if (!excluded.empty())
    kept.layout.notes.push_back(fmt::format("Excluded, and so not tested: {}.", listed(excluded)));
  if (means_only) {
    kept.layout.set = FeatureSet::means;
    kept.layout.notes.emplace_back("The reference has rich features, but only its means are tested.");
  }
  return kept;
}

}  // namespace

Selection selection_for(const FeatureSetup& setup) {
  return {.set = parse_feature_set(setup.features),
          .filter = {setup.variables, setup.exclude},
          .times = setup.times};
}

Selection tolerance_selection_for(const FeatureSetup& setup) {
  auto selection = selection_for(setup);
  selection.set = FeatureSet::tolerance;
  if (selection.times.empty()) selection.times = {"all"};
  return selection;
}

Reference narrowed(Reference reference, const FeatureSetup& setup) {
  const auto selection = selection_for(setup);
  const FeatureSet stored = reference.members.layout.set;
  if (selection.set == FeatureSet::rich && stored != FeatureSet::rich) {
    reject(reference.name, "it holds only means, and rich features are asked for",
           "Make it again with rich features");
  }
  const bool means_only = setup.features == "means" && stored == FeatureSet::rich;
  reference.members = narrowed_ensemble(reference.members, selection.filter, means_only, reference.name);
  if (auto& baseline = reference.tolerance) {
    const Ensemble both{baseline->layout,
                        {{.values = baseline->unperturbed}, {.values = baseline->largest_distance}}};
    const auto kept = narrowed_ensemble(both, selection.filter, false, reference.name);
    baseline = {kept.layout, kept.runs[0].values, kept.runs[1].values};
  }
  return reference;
}

}  // namespace ensign
