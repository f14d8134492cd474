#include "features/level_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "compute/field_sums.hpp"
#include "core/checksum.hpp"
#include "core/random.hpp"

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

GridWeights::GridWeights(const Grid& grid, bool by_area, const LevelNeeds& needs)
    : weights(by_area ? AlignedVector<double>(grid.weights.begin(), grid.weights.end())
                      : AlignedVector<double>(grid.cells, 1.0)),
      total(total_of(weights)),
      effective_cells(total * total / weighted_sums(weights, weights).values),
      signs(needs.sketch && !needs.digest ? grid.cells : 0),
      fingerprint(ensign::fingerprint(grid)) {
  Random random(1, "sketch");
  for (double& sign : signs) sign = static_cast<double>(random.bits() & 2U) - 1;
  if (needs.digest) places = bins.emplace(grid).places();
  if (!needs.detail || !grid.has_positions()) return;
  for (std::size_t cell = 0; cell < grid.cells; ++cell) bands.push_back(band_of(grid.latitude(cell)));
}

namespace {

template <class Value>
std::vector<double> sketch_of(std::span<const Value> values, std::span<const double> signs) {
  std::vector<double> sketch(std::min<std::size_t>(32, values.size()));
  for (std::size_t block = 0; block < sketch.size(); ++block) {
    const std::size_t first = values.size() * block / sketch.size();
    const std::size_t count = values.size() * (block + 1) / sketch.size() - first;
    sketch[block] = weighted_sums(values.subspan(first, count), signs.subspan(first, count)).values;
  }
  return sketch;
}

template <class Value>
void add_patterns(std::span<const Value> finite, const GridWeights& grid, const LevelNeeds& needs,
                  LevelSummary& summary) {
  if (needs.sketch && !needs.digest) summary.sketch = sketch_of(finite, grid.signs);
  if (!needs.digest) return;
  LevelDigest digest = grid.bins.value().digest(finite, summary.missing);
  if (summary.whole.share > 0) digest.sums[0] = summary.whole.mean;
  summary.digest = std::make_shared<const LevelDigest>(digest);
  if (needs.sketch) summary.sketch = grid.bins->sketch(digest.sums);
  if (!needs.checksum) return;
  const Random keys = cell_keys();
  summary.checksum = summary.mask;
  for (std::size_t cell = 0; cell < finite.size(); ++cell)
    summary.checksum +=
        cell_checksum(std::bit_cast<std::uint64_t>(static_cast<double>(finite[cell])), keys.bits_at(cell));
}

template <class Value>
void sum_round_gaps(std::span<const Value> values, const GridWeights& grid, const LevelNeeds& needs,
                    LevelSummary& summary) {
  std::vector<double> filled(values.size());
  std::vector<float> present(values.size());
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    const double value = values[cell];
    summary.missing += std::isnan(value) ? 1 : 0;
    summary.infinite += std::isinf(value) ? 1 : 0;
    filled[cell] = std::isfinite(value) ? value : 0;
    present[cell] = std::isnan(value) ? 0 : 1;
  }
  if (summary.missing > 0 && !needs.digest) summary.mask = checksum(present);
  const Random keys = cell_keys();
  for (std::size_t cell = 0; needs.digest && cell < values.size(); ++cell)
    summary.mask += present[cell] == 0 ? keys.bits_at(cell) : 0;
  summary.whole =
      area_mean(weighted_sums(filled, grid.weights), weighted_sums(present, grid.weights).values, grid.total);
  add_patterns<double>(filled, grid, needs, summary);
}

template <class Value>
LevelSummary sum_level(std::span<const Value> values, const GridWeights& grid, const LevelNeeds& needs) {
  LevelSummary summary;
  if (const WeightedSums sums = weighted_sums(values, grid.weights); std::isfinite(sums.values)) {
    summary.whole = area_mean(sums, grid.total, grid.total);
    add_patterns(values, grid, needs, summary);
  } else {
    sum_round_gaps(values, grid, needs, summary);
  }
  return summary;
}

void add_detail(std::span<const double> values, const GridWeights& grid, LevelSummary& summary) {
  struct BandSums {
    AccurateSum values;
    AccurateSum weight;
    double magnitude = 0;
  };
  std::array<BandSums, latitude_band_count> bands;
  AccurateSum squares;
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    const double value = values[cell];
    if (!std::isfinite(value)) continue;
    const double weight = grid.weights[cell];
    summary.minimum = std::min(summary.minimum, value);
    summary.maximum = std::max(summary.maximum, value);
    squares.add(weight * (value - summary.whole.mean) * (value - summary.whole.mean));
    if (grid.bands.empty()) continue;
    auto& band = bands.at(grid.bands[cell]);
    band.values.add(weight * value);
    band.weight.add(weight);
    band.magnitude += weight * std::abs(value);
  }
  if (summary.whole.share > 0)
    summary.deviation = std::sqrt(squares.value() / (summary.whole.share * grid.total));
  for (std::size_t index = 0; index < bands.size(); ++index) {
    const auto& band = bands.at(index);
    summary.bands.at(index) =
        area_mean({band.values.value(), band.magnitude}, band.weight.value(), grid.total);
  }
}

}  // namespace

LevelSummary summarise_level(std::span<const double> values, const GridWeights& grid,
                             const LevelNeeds& needs) {
  LevelSummary summary = sum_level(values, grid, needs);
  if (needs.detail) add_detail(values, grid, summary);
  if (needs.checksum && !needs.digest) summary.checksum = checksum(values);
  return summary;
}

LevelSummary read_level_summary(const Variable& variable, const Slice& slice, const GridWeights& grid,
                                const LevelNeeds& needs) {
  // One buffer for all variables, since clearing a new one costs as much as summing it.
  if (variable.read_floats && !needs.detail && (needs.digest || !needs.checksum)) {
    thread_local AlignedVector<float> floats;
    floats.resize(grid.weights.size());
    variable.read_floats(slice, floats);
    return sum_level<float>(floats, grid, needs);
  }
  thread_local AlignedVector<double> doubles;
  doubles.resize(grid.weights.size());
  variable.read(slice, doubles);
  return summarise_level(doubles, grid, needs);
}

}  // namespace ensign
