#include "features/reduce.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "compute/parallel.hpp"
#include "core/checksum.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "features/field_features.hpp"

namespace ensign {
namespace {

struct ReducedField {
  Field field;
  std::vector<MeasuredFeature> features;
  std::size_t infinite = 0;
  bool ends_badly = false;
  std::uint64_t checksum = 0;
  std::uint64_t digest = 0;
};

std::vector<const Variable*> chosen_variables(const RunOutput& output, const VariableFilter& filter) {
  std::vector<std::string> names;
  std::vector<const Variable*> chosen;
  for (const auto& variable : output.dataset->variables) {
    names.push_back(variable.name);
    if (filter.keeps(variable.name)) chosen.push_back(&variable);
  }
  filter.require(names, output.name);
  return chosen;
}

std::vector<OutputTime> chosen_times(const RunOutput& output, const std::vector<const Variable*>& variables,
                                     const Selection& selection) {
  const auto axis = time_axis(variables);
  if (selection.preferred_times && !selection.preferred_times->empty()) {
    std::vector<OutputTime> found;
    for (const auto& wanted : *selection.preferred_times) {
      const auto match =
          std::find_if(axis.begin(), axis.end(), [&](const auto& t) { return same_time(t, wanted); });
      if (match != axis.end()) found.push_back(*match);
    }
    if (found.size() == selection.preferred_times->size()) return found;
  }
  return choose_times(axis, selection.times, output.name);
}

void take_in(ReducedField& reduced, const LevelSummary& level) {
  auto& field = reduced.field;
  if (level.missing > 0)
    field.mask = checksum(std::array<std::uint64_t, 2>{field.values, level.mask}, field.mask);
  field.missing += level.missing;
  field.values += field.grid.cells;
  reduced.infinite += level.infinite;
  reduced.checksum = checksum(std::array{level.checksum}, reduced.checksum);
  reduced.digest = checksum(std::array{level.whole.mean, level.whole.magnitude}, reduced.digest);
}

ReducedField reduce_field(const RunOutput& output, const Variable& variable, const GridWeights& grid,
                          const std::vector<OutputTime>& times, const Selection& selection) {
  ReducedField reduced{.field = {.name = variable.name,
                                 .units = variable.units,
                                 .grid = grid.fingerprint,
                                 .levels = variable.levels.values,
                                 .resolution = {variable.storage, variable.quantum}}};
  LevelSummariser summariser(variable, grid, selection.set, selection.checksums);
  const auto add_time = [&](std::size_t step, std::optional<std::size_t> time) {
    std::vector<LevelSummary> levels;
    for (std::size_t level = 0; level < variable.levels.count(); ++level) {
      take_in(reduced, levels.emplace_back(summariser.summarise(output.slice(variable, step, level))));
    }
    for (auto& measured : field_features(variable, levels, grid, selection.set)) {
      measured.feature.time = time;
      if (time && times.size() > 1) measured.feature.name += " at " + short_label(times[*time]);
      reduced.features.push_back(std::move(measured));
    }
  };
  if (!variable.has_time) add_time(0, std::nullopt);
  for (std::size_t time = 0; variable.has_time && time < times.size(); ++time) {
    if (const auto step = find_time(variable, times[time])) add_time(*step, time);
  }
  const std::size_t last = variable.times.size() - 1;
  if (selection.preferred_times && reduced.field.values > 0 && !times.empty() && variable.has_time &&
      find_time(variable, times.back()) != last) {
    for (std::size_t level = 0; level < variable.levels.count(); ++level) {
      const auto end = summariser.summarise(output.slice(variable, last, level));
      reduced.ends_badly =
          reduced.ends_badly || end.infinite > 0 || (end.missing > 0 && reduced.field.missing == 0);
    }
  }
  return reduced;
}

void append_field(Reduction& reduction, ReducedField& reduced, bool checksums) {
  auto& [layout, run] = reduction;
  const auto is_finite = [](const MeasuredFeature& measured) { return std::isfinite(measured.value); };
  if (reduced.infinite > 0) {
    run.faults.push_back(
        {reduced.field.name, fmt::format("has {} of Inf", counted(reduced.infinite, "value"))});
  } else if (!std::all_of(reduced.features.begin(), reduced.features.end(), is_finite)) {
    run.faults.push_back({reduced.field.name, "has values so large that their sum is Inf"});
  } else if (reduced.ends_badly) {
    run.faults.push_back(
        {reduced.field.name, "has NaN or Inf at the run's last output time, after the tested one"});
  }
  for (auto& [feature, value] : reduced.features) {
    feature.field = layout.fields.size();
    layout.features.push_back(std::move(feature));
    run.values.push_back(value);
  }
  run.resolutions.push_back(reduced.field.resolution);
  run.digests.push_back(reduced.digest);
  if (checksums) run.checksums.push_back(reduced.checksum);
  layout.fields.push_back(std::move(reduced.field));
}

void note_equal_weights(Layout& layout) {
  std::vector<std::string> names;
  for (const auto& field : layout.fields) {
    if (field.grid.cells > 1 && field.grid.weight_source.empty()) names.push_back(field.name);
  }
  if (names.empty() || layout.set == FeatureSet::tolerance) return;
  layout.notes.push_back(fmt::format(
      "The means of {} use equal weights, since the output gives no cell areas. A grid file can supply them.",
      listed(names, 4)));
}

}  // namespace

Reduction reduce(const RunOutput& output, const Selection& selection) {
  const auto variables = chosen_variables(output, selection.filter);
  Reduction reduction{{.set = selection.set, .times = chosen_times(output, variables, selection)},
                      {.name = output.name}};
  std::map<const Grid*, GridWeights> grids;
  for (const auto* variable : variables)
    grids.try_emplace(variable->grid.get(), *variable->grid, selection.set);

  std::vector<ReducedField> fields(variables.size());
  parallel_for(variables.size(), [&](std::size_t index) {
    const auto& variable = *variables[index];
    fields[index] =
        reduce_field(output, variable, grids.at(variable.grid.get()), reduction.layout.times, selection);
  });

  std::vector<std::string> at_other_times;
  for (auto& reduced : fields) {
    if (reduced.field.values == 0) {
      at_other_times.push_back(reduced.field.name);
    } else {
      append_field(reduction, reduced, selection.checksums);
    }
  }
  if (!at_other_times.empty()) {
    reduction.layout.notes.push_back(fmt::format("Not tested, having no output at {}: {}.",
                                                 describe(reduction.layout.times), listed(at_other_times)));
  }
  note_equal_weights(reduction.layout);
  return reduction;
}

}  // namespace ensign
