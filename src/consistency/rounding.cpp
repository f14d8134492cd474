#include "consistency/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compute/field_sums.hpp"
#include "core/error.hpp"

namespace ensign {
namespace {

constexpr double double_epsilon = std::numeric_limits<double>::epsilon();

FeatureSpread spread_of(const std::vector<Run>& runs, std::size_t column) {
  // Measured from the first member, so that a constant's mean is exactly that constant.
  const double origin = runs.front().values[column];
  const auto count = static_cast<double>(runs.size());
  AccurateSum sum;
  double low = 0;
  double high = 0;
  for (const auto& run : runs) {
    const double offset = run.values[column] - origin;
    sum.add(offset);
    low = std::min(low, offset);
    high = std::max(high, offset);
  }
  const double centre = sum.value() / count;
  if (high == low) return {.mean = origin};
  double squares = 0;
  for (const auto& run : runs) squares += std::pow((run.values[column] - origin - centre) / (high - low), 2);
  return {
      .mean = origin + centre, .sigma = (high - low) * std::sqrt(squares / (count - 1)), .range = high - low};
}

/// The spread, relative to the field, below which a double's variation counts as noise. It rises where
/// other features show that the perturbation is far larger than that.
double double_noise_level(const Layout& layout, const std::vector<FeatureSpread>& spreads) {
  double strongest = 0;
  for (std::size_t column = 0; column < spreads.size(); ++column) {
    const double magnitude = layout.features[column].magnitude;
    if (magnitude > 0) strongest = std::max(strongest, spreads[column].sigma / magnitude);
  }
  return std::clamp(strongest / 1000, double_epsilon, 16 * double_epsilon);
}

}  // namespace

std::vector<FeatureSpread> feature_spreads(const Reference& reference) {
  const auto& [layout, runs] = reference.members;
  std::vector<FeatureSpread> spreads;
  for (std::size_t column = 0; column < layout.features.size(); ++column) {
    spreads.push_back(spread_of(runs, column));
  }
  const double double_noise = double_noise_level(layout, spreads);
  const auto computed_in = parse_precision(reference.recipe ? reference.recipe->precision : "");
  // Short operands make errors as large as real signals, so only FP32's count as noise.
  const double computing_noise =
      computed_in > Precision::fp64 ? 4 * std::numeric_limits<float>::epsilon() : 0;

  for (std::size_t column = 0; column < spreads.size(); ++column) {
    const auto& feature = layout.features[column];
    auto& spread = spreads[column];
    const double averaging = std::sqrt(feature.effective_cells);
    const double step = storage_step(layout.fields[feature.field].resolution, feature.magnitude);
    spread.sigma_floor = std::max(step / averaging, storage_step({}, std::abs(spread.mean)));
    const double noise = std::max({step / averaging, computing_noise * feature.magnitude / averaging,
                                   double_noise * feature.magnitude});
    // Without the field's size, noise cannot be told from a small signal.
    spread.responds = spread.sigma > (layout.from_fields ? noise : 0);
  }
  if (responding_features(spreads).empty()) {
    reject(reference.name, "the perturbation had no effect: no feature varies by more than rounding",
           "Raise the amplitude, run for longer, or write the output in double precision",
           Error::Kind::unsound_members);
  }
  return spreads;
}

std::vector<std::size_t> responding_features(const std::vector<FeatureSpread>& spreads) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < spreads.size(); ++column) {
    if (spreads[column].responds) columns.push_back(column);
  }
  return columns;
}

}  // namespace ensign
