#include "features/recorded_run.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>
#include <vector>
#include "core/error.hpp"
#include "data/field_view.hpp"

namespace ensign {

Reduction reduce(const RecordedRun& run, Selection selection) {
  const RecordedRun::Content& content = run.content();
  // A mask's checksum is not the same in a digest as in the older sets.
  const auto is_masked = [](const auto& entry) {
    return std::ranges::any_of(entry.second, [](const LevelSummary& level) { return level.missing > 0; });
  };
  if (selection.set != content.set &&
      (selection.set != "means" ||
       (feature_set(content.set).digests && std::ranges::any_of(content.levels, is_masked)))) {
    reject(content.name,
           fmt::format("it was recorded as {}, which cannot give {} features", content.set, selection.set),
           "Use the default features and rule, or give the model's full output", Error::Kind::mismatch);
  }
  selection.checksums = selection.set == content.set;
  const auto grid = std::make_shared<const Grid>(Grid{.cells = content.grid.fingerprint.cells});
  const auto dataset = std::make_shared<Dataset>();
  for (const auto& [name, units, type, levels, steps] : content.variables) {
    Variable& variable = dataset->variables.emplace_back(
        Variable{.name = name, .units = units, .storage = storage_of(type), .grid = grid, .has_time = true});
    variable.levels.values.resize(levels > 1 ? levels : 0);
    std::iota(variable.levels.values.begin(), variable.levels.values.end(), 1);
    std::vector<TimeStep> times(steps.size());
    std::ranges::transform(steps, times.begin(), [](std::size_t step) { return TimeStep{.number = step}; });
    variable.times = times;
  }
  const auto level_of = [&](const Variable& variable, const Slice& slice, const GridWeights&,
                            const LevelNeeds&) {
    return content.levels.at(variable.name)[slice.time * variable.levels.count() + slice.level];
  };
  Reduction reduction = reduce({content.name, dataset}, selection, level_of, &content.grid);
  reduction.layout.is_recorded = true;
  return reduction;
}

}  // namespace ensign
