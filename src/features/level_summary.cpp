#include "features/level_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compute/field_sums.hpp"
#include "core/checksum.hpp"

namespace ensign {
namespace {

constexpr int band_degrees = 180 / latitude_band_count;

std::uint8_t band_of(double latitude) {
  // The offset keeps a row on an edge in the same band when its latitude is rounded to float.
  const double band = std::floor((latitude + 90.001) / band_degrees);
  return std::isfinite(band) ? static_cast<std::uint8_t>(std::clamp(band, 0.0, latitude_band_count - 1.0))
                             : 0;
}

double total_of(std::span<const double> weights) {
  return weighted_sums(std::vector<float>(weights.size(), 1.0F), weights).values;
}

AreaMean area_mean(const WeightedSums& sums, double weight, double grid_weight) {
  if (weight <= 0) return {};
  return {sums.values / weight, sums.magnitude / weight, weight / grid_weight};
}

}  // namespace

std::string band_label(std::size_t band) {
  const auto edge = [](int degrees) {
    return degrees == 0 ? "0" : fmt::format("{}{}", std::abs(degrees), degrees < 0 ? 'S' : 'N');
  };
  const int south = static_cast<int>(band) * band_degrees - 90;
  return edge(south) + "-" + edge(south + band_degrees);
}

GridWeights::GridWeights(const Grid& grid, FeatureSet set)
    : weights(set == FeatureSet::tolerance ? AlignedVector<double>(grid.cells, 1.0)
                                           : AlignedVector<double>(grid.weights.begin(), grid.weights.end())),
      total(total_of(weights)),
      effective_cells(total * total / weighted_sums(weights, weights).values),
      fingerprint(ensign::fingerprint(grid)) {
  if (set != FeatureSet::rich || !grid.has_positions()) return;
  for (std::size_t cell = 0; cell < grid.cells; ++cell) bands.push_back(band_of(grid.latitude(cell)));
}

LevelSummariser::LevelSummariser(const Variable& variable, const GridWeights& grid, FeatureSet set,
                                 bool checksums)
    : variable_(variable), grid_(grid), detailed_(set != FeatureSet::means), checksums_(checksums) {}

LevelSummary LevelSummariser::summarise(const Slice& slice) {
  LevelSummary summary;
  WeightedSums sums;
  // One for all variables, since clearing a new one costs as much as summing it.
  thread_local AlignedVector<float> floats;
  const bool as_floats = variable_.read_floats && !detailed_ && !checksums_;
  if (as_floats) {
    floats.resize(grid_.weights.size());
    variable_.read_floats(slice, floats);
    sums = weighted_sums(floats, grid_.weights);
  } else {
    values_.resize(grid_.weights.size());
    variable_.read(slice, values_);
    sums = weighted_sums(values_, grid_.weights);
  }
  if (std::isfinite(sums.values)) {
    summary.whole = area_mean(sums, grid_.total, grid_.total);
  } else {
    if (as_floats) values_.assign(floats.begin(), floats.end());
    sum_round_gaps(summary);
  }
  if (detailed_) add_detail(summary);
  if (checksums_) summary.checksum = checksum(values_);
  return summary;
}

void LevelSummariser::sum_round_gaps(LevelSummary& summary) const {
  std::vector<double> filled(values_.size());
  std::vector<float> present(values_.size());
  for (std::size_t cell = 0; cell < values_.size(); ++cell) {
    const double value = values_[cell];
    summary.missing += std::isnan(value) ? 1 : 0;
    summary.infinite += std::isinf(value) ? 1 : 0;
    filled[cell] = std::isfinite(value) ? value : 0;
    present[cell] = std::isnan(value) ? 0 : 1;
  }
  if (summary.missing > 0) summary.mask = checksum(present);
  summary.whole = area_mean(weighted_sums(filled, grid_.weights),
                            weighted_sums(present, grid_.weights).values, grid_.total);
}

void LevelSummariser::add_detail(LevelSummary& summary) const {
  struct BandSums {
    AccurateSum values;
    AccurateSum weight;
    double magnitude = 0;
  };
  std::array<BandSums, latitude_band_count> bands;
  AccurateSum squares;
  for (std::size_t cell = 0; cell < values_.size(); ++cell) {
    const double value = values_[cell];
    if (!std::isfinite(value)) continue;
    const double weight = grid_.weights[cell];
    summary.minimum = std::min(summary.minimum, value);
    summary.maximum = std::max(summary.maximum, value);
    squares.add(weight * (value - summary.whole.mean) * (value - summary.whole.mean));
    if (grid_.bands.empty()) continue;
    auto& band = bands.at(grid_.bands[cell]);
    band.values.add(weight * value);
    band.weight.add(weight);
    band.magnitude += weight * std::abs(value);
  }
  if (summary.whole.share > 0)
    summary.deviation = std::sqrt(squares.value() / (summary.whole.share * grid_.total));
  for (std::size_t index = 0; index < bands.size(); ++index) {
    const auto& band = bands.at(index);
    summary.bands.at(index) =
        area_mean({band.values.value(), band.magnitude}, band.weight.value(), grid_.total);
  }
}

}  // namespace ensign
