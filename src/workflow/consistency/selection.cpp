#include "workflow/consistency/selection.hpp"

#include <algorithm>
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

Ensemble narrowed_to_times(const Ensemble& ensemble, const std::vector<std::string>& words,
                           const std::string& name) {
  const auto& times = ensemble.layout.times;
  // An index counts along the members' own time axis, of which the reference may hold only a part.
  std::vector<OutputTime> axis(times.back().index + 1);
  for (std::size_t index = 0; index < axis.size(); ++index) axis[index].index = index;
  for (const auto& time : times) axis.at(time.index) = time;
  const auto chosen = choose_times(axis, words, name);
  std::vector<bool> wanted(times.size());
  for (const auto& time : chosen) {
    const auto found =
        std::find_if(times.begin(), times.end(), [&](const auto& held) { return held.index == time.index; });
    if (found != times.end()) {
      wanted[static_cast<std::size_t>(found - times.begin())] = true;
    } else if (chosen.size() < axis.size()) {
      reject(name, fmt::format("it holds {}, and not {}", describe(times), short_label(time)),
             "Choose among those");
    }
  }
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < ensemble.layout.features.size(); ++column) {
    const auto time = ensemble.layout.features[column].time;
    if (!time || wanted[*time]) columns.push_back(column);
  }
  auto kept = keep_features(ensemble, columns);
  if (chosen.size() < times.size())
    kept.layout.notes.push_back(fmt::format("Of these times, only {} is tested.", describe(chosen)));
  return kept;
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
