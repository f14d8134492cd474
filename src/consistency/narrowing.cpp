#include "consistency/narrowing.hpp"

#include <algorithm>
#include <functional>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign {
namespace {

Ensemble keep_noting_losses(const Ensemble& ensemble, const std::function<bool(const Feature&)>& keeps) {
  Ensemble kept = keep_features(ensemble, keeps);
  for (const Field& field : ensemble.layout.fields) {
    if (kept.layout.find(field.name) == nullptr) add_once(kept.layout.left_out, field.name);
  }
  return kept;
}

/// By field, the last time at which it has values.
std::vector<std::optional<std::size_t>> last_times(const Layout& layout) {
  std::vector<std::optional<std::size_t>> last(layout.fields.size());
  for (const Feature& feature : layout.features) last[feature.field] = feature.time;
  return last;
}

void drop_digests(Ensemble& ensemble) {
  ensemble.layout.slabs = {};
  for (Run& run : ensemble.runs) run.digests = {};
}

Ensemble narrowed_ensemble(const Ensemble& ensemble, const VariableFilter& filter, bool means_only,
                           const std::string& name) {
  std::vector<std::string> variables;
  for (const Field& field : ensemble.layout.fields) variables.push_back(field.name);
  filter.require(variables, name);
  Ensemble kept = keep_noting_losses(ensemble, [&](const Feature& feature) {
    return filter.keeps(variables[feature.field]) && (feature.is_global_mean() || !means_only);
  });
  if (!means_only) return kept;
  add_once(kept.layout.notes,
           fmt::format("The reference has {} features, but only its means are tested.", kept.layout.set));
  // Runs are still reduced to a digest, on which the members' checksums depend.
  if (kept.layout.slab_levels == 0) kept.layout.set = "means";
  drop_digests(kept);
  return kept;
}

}  // namespace

Reference narrowed(Reference reference, const FeatureSetup& setup) {
  reference.filter = selection_for(setup).filter;
  const std::string stored = reference.members.layout.set;
  const bool is_other = !setup.features.empty() && setup.features != stored;
  if (is_other && setup.features != "means") {
    reject(reference.name,
           fmt::format("it holds only {}, and {} features are asked for", stored, setup.features),
           fmt::format("Make it again with {} features", setup.features));
  }
  reference.members = narrowed_ensemble(reference.members, reference.filter, is_other, reference.name);
  if (is_other && setup.times.empty()) reference.members = last_means(reference.members);
  for (Reference& parent : reference.parents) parent = narrowed(std::move(parent), setup);
  if (auto& baseline = reference.tolerance) {
    const Ensemble both{baseline->layout,
                        {{.values = baseline->unperturbed}, {.values = baseline->largest_distance}}};
    const auto kept = narrowed_ensemble(both, reference.filter, false, reference.name);
    baseline = {kept.layout, kept.runs[0].values, kept.runs[1].values};
  }
  return reference;
}

Ensemble last_means(const Ensemble& ensemble) {
  if (ensemble.layout.slab_levels == 0) return ensemble;
  const auto last = last_times(ensemble.layout);
  Ensemble kept = keep_features(ensemble, [&](const Feature& feature) {
    return feature.is_global_mean() && feature.time == last.at(feature.field);
  });
  for (Feature& feature : kept.layout.features) feature.name = kept.layout.fields[feature.field].name;
  drop_digests(kept);
  return kept;
}

Ensemble narrowed_to_times(const Ensemble& ensemble, const std::vector<std::string>& words,
                           const std::string& name) {
  const auto& layout = ensemble.layout;
  // An index counts along the members' own time axis, of which the reference may hold only a part.
  std::vector<OutputTime> axis(std::ranges::max(layout.times, {}, &OutputTime::index).index + 1);
  for (std::size_t index = 0; index < axis.size(); ++index) axis[index].index = index;
  for (const auto& time : layout.times) axis[time.index] = time;
  const TimeChoice choice(axis, words, name);
  for (const auto& time : choice.times()) {
    if (holds_time(layout.times, time) || choice.times().size() == axis.size()) continue;
    reject(name, fmt::format("it holds {}, and not {}", describe(layout.times), short_label(time)),
           "Choose among those");
  }
  const auto last = last_times(layout);
  Ensemble kept = keep_noting_losses(ensemble, [&](const Feature& feature) {
    return !feature.time || choice.holds(layout.times[*feature.time], feature.time == last[feature.field]);
  });
  if (kept.layout.times.size() < layout.times.size()) {
    kept.layout.notes.push_back(fmt::format("The reference holds {}, of which only {} is tested.",
                                            describe(layout.times), describe(kept.layout.times)));
  }
  return kept;
}

}  // namespace ensign
