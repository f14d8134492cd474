#include "consistency/exact_cell.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>
#include "data/raster.hpp"

namespace ensign {
namespace {

std::vector<double> read_level(const RunOutput& output, const FaultPlace& place, std::size_t level) {
  const Variable& variable = *output.find(place.location.variable);
  std::vector<double> values(variable.grid->cells);
  variable.read(output.slice(variable, place.time ? find_time(variable, *place.time).value() : 0, level),
                values);
  return values;
}

std::size_t largest_cell(const std::vector<double>& differences) {
  return std::ranges::max_element(differences, {},
                                  [](double value) { return std::isnan(value) ? 0 : std::abs(value); }) -
         differences.begin();
}

/// By squares, in which a dipole does not cancel as it does in a digest.
void place_on_axes(const Grid& grid, const std::vector<double>& differences, std::size_t cell,
                   Location& location) {
  std::vector<double> squares(differences.size());
  std::ranges::transform(differences, squares.begin(), [&](double value) {
    return std::isnan(value) ? 0 : std::pow(value / differences[cell], 2);
  });
  const DigestBins bins(grid);
  Digest profile = bins.digest(std::span<const double>(squares), 0).sums;
  for (double& sum : profile) sum = std::sqrt(std::abs(sum));
  const auto is_local = [&](std::size_t first, const std::vector<double>& places) {
    return peak_of(std::span(profile).subspan(first), places).has_value();
  };
  location.latitude =
      is_local(first_band, bins.places().latitudes) ? std::optional(grid.latitude(cell)) : std::nullopt;
  location.longitude =
      is_local(first_sector, bins.places().longitudes) ? std::optional(grid.longitude(cell)) : std::nullopt;
}

}  // namespace

FaultPlace place_of_cell(FaultPlace estimate, const RunOutput& twin, const RunOutput& member) {
  const Variable& variable = *twin.find(estimate.location.variable);
  std::vector<double> worst;
  std::size_t worst_cell = 0;
  for (std::size_t level = 0; level < variable.levels.count(); ++level) {
    if (estimate.location.level && variable.levels.count() > 1 &&
        std::abs(variable.levels.values[level] - *estimate.location.level) >
            1e-5 * std::abs(*estimate.location.level))
      continue;
    std::vector<double> differences = read_level(twin, estimate, level);
    std::ranges::transform(differences, read_level(member, estimate, level), differences.begin(),
                           std::minus());
    const std::size_t cell = largest_cell(differences);
    if (!(std::abs(differences[cell]) > std::abs(estimate.cell_difference))) continue;
    estimate.cell_difference = differences[cell];
    worst_cell = cell;
    worst = std::move(differences);
  }
  if (worst.empty()) return estimate;
  estimate.cell = worst_cell;
  const Grid& grid = *variable.grid;
  if (!grid.has_positions()) return estimate;
  place_on_axes(grid, worst, worst_cell, estimate.location);
  if (estimate.spans_latitudes) estimate.location.latitude.reset();
  if (estimate.spans_longitudes) estimate.location.longitude.reset();
  const auto [extent, columns, cells] = sample_for_map(grid);
  estimate.map = {extent.west, extent.east, extent.south, extent.north, columns};
  for (const std::size_t cell : cells) estimate.map.values.push_back(cell == no_cell ? NAN : worst[cell]);
  return estimate;
}

}  // namespace ensign
