#include "features/recorded_run.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/error.hpp"

namespace ensign {
namespace {

Grid grid_from(const GridCoordinates& given, const std::string& run) {
  const auto all = [](const std::vector<double>& values, double low, double high) {
    return std::ranges::all_of(values, [&](double value) { return value >= low && value <= high; });
  };
  if (given.latitudes.empty() || given.longitudes.empty() || !all(given.latitudes, -90.001, 90.001) ||
      !all(given.longitudes, -720, 720)) {
    reject(run, "its grid has no latitudes and longitudes, or impossible ones", "Give them in degrees");
  }
  if (given.areas.empty()) {
    if (std::ranges::is_sorted(given.latitudes, std::less_equal()) ||
        std::ranges::is_sorted(given.latitudes, std::greater_equal())) {
      return rectilinear_grid(given.latitudes, given.longitudes);
    }
    reject(run, "the latitudes of its rows are out of order",
           "Give a regular grid's axes, or a position and an area for each cell");
  }
  if (given.latitudes.size() != given.areas.size() || given.longitudes.size() != given.areas.size() ||
      !all(given.areas, 0, 1e100) || std::ranges::max(given.areas) == 0) {
    reject(run, "its grid's areas do not fit its cells",
           "Give one latitude, one longitude and one positive area for each cell");
  }
  return {.kind = GridKind::unstructured,
          .cells = given.areas.size(),
          .cell_latitudes = given.latitudes,
          .cell_longitudes = given.longitudes,
          .weights = given.areas,
          .weight_source = "areas"};
}

RecordedRun::Content& open_content(const std::shared_ptr<RecordedRun::Content>& content) {
  if (!content) reject("Recorder", "it has finished", "Make a new one for each run");
  return *content;
}

}  // namespace

Recorder::Recorder(const std::string& name, const GridCoordinates& grid, const std::string& features) {
  const FeatureSet& set = feature_set(selection_for({.features = features}).set);
  const LevelNeeds needs{.detail = set.detailed, .checksum = true, .sketch = true, .digest = set.digests};
  const auto cells = std::make_shared<const Grid>(grid_from(grid, name));
  content_ = std::make_shared<RecordedRun::Content>(
      RecordedRun::Content{name, set, needs, cells, {*cells, set.weighted, needs}});
}

void Recorder::add(const std::string& variable, const FieldView& field, std::size_t step,
                   const std::string& units) {
  RecordedRun::Content& run = open_content(content_);
  if (field.data == nullptr || field.cells != run.grid->cells || field.levels == 0) {
    reject(run.name,
           fmt::format("{} has {} levels of {} cells, and the grid has {} cells", variable, field.levels,
                       field.data != nullptr ? field.cells : 0, run.grid->cells),
           "Give one value for each cell and level");
  }
  const bool is_float = field.type == FieldView::Type::f32;
  Variable own{.name = variable,
               .units = units,
               .storage = is_float ? Storage::float32 : Storage::float64,
               .grid = run.grid,
               .has_time = true};
  own.levels.values.resize(field.levels > 1 ? field.levels : 0);
  std::iota(own.levels.values.begin(), own.levels.values.end(), 1);
  if (const Variable* known = run.dataset->find(variable); known == nullptr) {
    run.dataset->variables.push_back(own);
  } else if (known->units != units || known->storage != own.storage ||
             known->levels.values != own.levels.values) {
    reject(run.name,
           fmt::format("{} has other levels, units or another type at step {} than before", variable, step),
           "Add it alike each time");
  } else if (const std::size_t latest = run.steps[variable].back().number.value_or(0); step <= latest) {
    reject(run.name, fmt::format("{} is added at step {} after step {}", variable, step, latest),
           "Add each variable once a step, in order");
  }
  run.steps[variable].push_back({.number = step});
  std::vector<double> values(field.cells);
  for (std::size_t level = 0; level < field.levels; ++level) {
    for (std::size_t cell = 0; cell < field.cells; ++cell) {
      const std::size_t at = level * field.level_stride + cell * field.cell_stride;
      values[cell] =
          is_float ? static_cast<const float*>(field.data)[at] : static_cast<const double*>(field.data)[at];
    }
    run.levels[variable].push_back(summarise_level(values, run.weights, run.needs));
  }
}

RecordedRun Recorder::finish() {
  RecordedRun::Content& run = open_content(content_);
  if (run.steps.empty()) reject(run.name, "no field was added to it", "Call add before finish");
  for (Variable& variable : run.dataset->variables) variable.times = run.steps.at(variable.name);
  return RecordedRun(std::move(content_));
}

Reduction reduce(const RecordedRun& run, Selection selection) {
  const RecordedRun::Content& content = run.content();
  selection.set = content.set.name;
  return reduce({content.name, content.dataset}, selection,
                [&](const Variable& variable, const Slice& slice, const GridWeights&, const LevelNeeds&) {
                  return content.levels.at(variable.name)[slice.time * variable.levels.count() + slice.level];
                });
}

}  // namespace ensign
