#include "features/recording.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>
#include "core/text.hpp"
#include "data/field_view.hpp"
#include "features/cpu_sums.hpp"

namespace ensign {
namespace {

/// The sums of some ranks, on their way to rank 0.
struct GatheredSums {
  int rank = 0;  // the first of them
  std::string problem;
  std::vector<RecordedVariable> variables;
  std::vector<std::vector<LevelSums>> sums;  // by variable

  void merge(const GatheredSums& other) {
    if (problem.empty()) problem = other.problem;
    if (problem.empty()) problem = disagreement(*this, other);
    if (problem.empty()) problem = disagreement(other, *this);
    for (std::size_t index = 0; problem.empty() && index < variables.size(); ++index) {
      const auto& more =
          other.sums[std::ranges::find(other.variables, variables[index]) - other.variables.begin()];
      for (std::size_t level = 0; level < more.size(); ++level) sums[index][level].merge(more[level]);
    }
  }

  static std::string disagreement(const GatheredSums& one, const GatheredSums& other) {
    for (const RecordedVariable& variable : one.variables) {
      const auto found = std::ranges::find(other.variables, variable.name, &RecordedVariable::name);
      if (found == other.variables.end())
        return fmt::format("rank {} lacks {}, which rank {} has added", other.rank, variable.name, one.rank);
      if (*found != variable)
        return fmt::format(
            "ranks {} and {} have added {} at other steps, or with other levels, units or types", one.rank,
            other.rank, variable.name);
    }
    return "";
  }

  void serialize(auto& archive) { archive(rank, problem, variables, sums); }
};

}  // namespace

Recording::Recording(std::string name, const GridPart& grid, Ranks ranks, const std::string& features)
    : name_(std::move(name)),
      ranks_(std::move(ranks)),
      set_(feature_set(selection_for({.features = features}).set)),
      needs_{.detail = set_.detailed, .checksum = true, .sketch = true, .digest = set_.digests},
      grid_(share_grid(grid, ranks_, needs_, name_)),
      plan_(std::move(grid_.cells), grid_.has_shares) {
  ensure(set_.digests || (grid.is_whole && ranks_.count == 1), "only digests are shared");
}

void Recording::require_shape(const std::string& variable, const FieldView& field) const {
  if (variable.empty()) reject(name_, "a field has no name", "Give each a name of its own");
  if ((field.data != nullptr || field.cells == 0) && field.cells == grid_.slots && field.levels > 0) return;
  reject(name_,
         fmt::format("{} has {} levels of {} cells, and the grid has {} cells{}", variable, field.levels,
                     field.data != nullptr ? field.cells : 0, grid_.slots,
                     grid_.index.empty() ? "" : " on this rank, with its halo"),
         "Give one value for each cell and level");
}

void Recording::require_next(const RecordedVariable& added) const {
  const auto known = std::ranges::find(variables_, added.name, &RecordedVariable::name);
  if (known == variables_.end()) return;
  const std::size_t step = added.steps.front();
  if (step == known->steps.back())
    reject(name_, fmt::format("{} is added twice at step {}", added.name, step),
           "Add each variable once a step, in order");
  if (step < known->steps.back())
    reject(name_, fmt::format("{} is added at step {} after step {}", added.name, step, known->steps.back()),
           "Add each variable once a step, in order");
  if (known->units != added.units || known->type != added.type || known->levels != added.levels)
    reject(name_,
           fmt::format("{} has other levels, units or another type at step {} than before", added.name, step),
           "Add it alike each time");
}

void Recording::add(const std::string& variable, const FieldView& field, std::size_t step,
                    const std::string& units) {
  require_shape(variable, field);
  const RecordedVariable added{variable, units, field.type, field.levels, {step}};
  require_next(added);
  if (!set_.digests) {
    std::vector<double> values(field.cells);
    for (std::size_t level = 0; level < field.levels; ++level) {
      read_level(field, level, values);
      summaries_[variable].push_back(summarise_level(values, grid_.whole.value(), needs_));
    }
  } else if (field.on_gpu && !plan_.chunks.empty()) {
    if (!gpu_) gpu_ = gpu_sums(plan_, field);
    gpu_->add(field);
    auto& sums = sums_[variable];
    on_gpu_.emplace_back(variable, sums.size());
    sums.resize(sums.size() + field.levels);
  } else {
    std::ranges::copy(sum_on_cpu(plan_, field), std::back_inserter(sums_[variable]));
  }
  const auto known = std::ranges::find(variables_, variable, &RecordedVariable::name);
  known == variables_.end() ? variables_.push_back(added) : known->steps.push_back(step);
}

void Recording::perturb(const std::string& variable, const FieldView& field, std::uint64_t seed,
                        double amplitude) const {
  require_shape(variable, field);
  perturb_field(field, variable, seed, amplitude, grid_.index, grid_.total_cells);
}

void Recording::finish(const std::function<void(const RecordedRun&)>& keep, const std::string& problem) {
  GatheredSums all{ranks_.rank, problem, variables_};
  try {
    const auto fields = gpu_ ? gpu_->collect() : std::vector<std::vector<LevelSums>>();
    for (std::size_t index = 0; index < fields.size(); ++index)
      std::ranges::copy(fields[index], &sums_.at(on_gpu_[index].first)[on_gpu_[index].second]);
  } catch (const Error& error) {
    all.problem = error.cause();
  }
  for (const RecordedVariable& variable : variables_) all.sums.push_back(std::move(sums_[variable.name]));
  ranks_.reduce(all);
  static_cast<void>(ranks_.from_root([&] {
    if (!all.problem.empty())
      reject(name_, "nothing was recorded, since " + all.problem, "Mend that, and run the model again");
    if (variables_.empty())
      reject(name_, "no field was added to it", "Add the model's fields before the end");
    const GridWeights& whole = grid_.whole.value();
    const auto run = std::make_shared<RecordedRun::Content>(
        RecordedRun::Content{name_, set_.name, {}, variables_, std::move(summaries_)});
    run->grid.effective_cells = whole.effective_cells;
    run->grid.fingerprint = whole.fingerprint;
    run->grid.places = whole.places;
    for (std::size_t index = 0; index < variables_.size(); ++index) {
      for (const LevelSums& level : all.sums[index])
        run->levels[variables_[index].name].push_back(level.summary(whole));
    }
    keep(RecordedRun(run));
    return std::string();
  }));
}

}  // namespace ensign
