#include "pages/worst_maps.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "stats/moments.hpp"

namespace ensign {
namespace {

double plotted_value(const CellPlan& plan, const CellResult& cell) {
  if (std::isnan(cell.statistic) || plan.test == CellTest::z_score) return cell.statistic;
  if (plan.test == CellTest::mann_whitney) return cell.candidate / real(plan.subsamples);
  return cell.statistic / real(plan.reference * plan.candidate);
}

const char* plotted_label(CellTest test) {
  if (test == CellTest::mann_whitney) return "share of subsamples that reject";
  return test == CellTest::z_score ? "z-score (sigma)" : "Kolmogorov-Smirnov distance";
}

}  // namespace

void WorstMaps::add(const CountedTile& tile) {
  const Grid& grid = *comparison_.variable_of(tile.range.field).first().grid;
  if (!grid.has_positions()) return;
  for (std::size_t cell = 0; cell < tile.cells.size(); ++cell) {
    level_.push_back(static_cast<float>(plotted_value(comparison_.plan, tile.cells[cell])));
    if (level_.size() == grid.cells) end_level(tile.range.field, (tile.range.first + cell) / grid.cells);
  }
}

void WorstMaps::end_level(std::size_t field, std::size_t level) {
  double total = 0;
  for (const double value : level_) total += std::isnan(value) ? 0 : value * value;
  if (total > best_total_) {
    const Variable& variable = comparison_.variable_of(field).first();
    if (!samples_.contains(variable.grid.get()))
      samples_[variable.grid.get()] = sample_for_map(*variable.grid);
    const auto& [extent, columns, cells] = samples_[variable.grid.get()];
    const Levels& levels = variable.levels;
    best_total_ = total;
    best_ = {.title = comparison_.label(field),
             .value_label = plotted_label(comparison_.plan.test),
             .west = extent.west,
             .east = extent.east,
             .south = extent.south,
             .north = extent.north,
             .columns = columns,
             .diverging = comparison_.plan.test == CellTest::z_score};
    if (levels.count() > 1)
      best_.title += fmt::format(", level {}{}", format_plain(levels.values[level]),
                                 levels.units.empty() ? "" : " " + levels.units);
    for (const std::size_t cell : cells) best_.values.push_back(cell == no_cell ? NAN : level_[cell]);
  }
  level_.clear();
}

void WorstMaps::end_field(const FieldFinding& finding) {
  constexpr std::size_t kept = 6;
  if (best_total_ >= 0 && finding.cells > 0) worst_.emplace_back(finding.strength, best_);
  std::ranges::stable_sort(worst_, std::greater{}, [](const auto& entry) { return entry.first; });
  worst_.resize(std::min(kept, worst_.size()));
  best_total_ = -1;
}

std::vector<MapPlot> WorstMaps::plots() const {
  std::vector<MapPlot> plots;
  plots.reserve(worst_.size());
  for (const auto& [strength, plot] : worst_) plots.push_back(plot);
  return plots;
}

}  // namespace ensign
