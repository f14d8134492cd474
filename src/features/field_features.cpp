#include "features/field_features.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <string>

#include "compute/field_sums.hpp"

namespace ensign {
namespace {

/// Stored references find their features by these labels, so they must not change.
std::vector<std::string> level_labels(const Levels& levels) {
  if (levels.count() == 1) return {""};
  std::vector<std::string> labels;
  // Through float, so that a single-precision build gives the same labels.
  for (const double value : levels.values)
    labels.push_back(fmt::format("{:.5g} hPa", static_cast<float>(value)));
  if (levels.units != "hPa" || std::set(labels.begin(), labels.end()).size() < labels.size()) {
    for (std::size_t level = 0; level < labels.size(); ++level)
      labels[level] = fmt::format("level {}", level + 1);
  }
  return labels;
}

class FeatureList {
 public:
  FeatureList(const Variable& variable, const GridWeights& grid) : variable_(variable), grid_(grid) {}

  /// The plain average over those levels that have values.
  void add_average(Statistic statistic, const std::string& place, const std::vector<AreaMean>& levels) {
    AccurateSum sum;
    double magnitude = 0;
    double share = 0;
    double count = 0;
    for (const auto& level : levels) {
      if (level.share <= 0) continue;
      sum.add(level.mean);
      magnitude += level.magnitude;
      share += level.share;
      ++count;
    }
    if (count == 0) return;
    add(statistic, place, sum.value() / count, magnitude / count,
        std::max(1.0, share * grid_.effective_cells));
  }

  void add_extremes(const std::string& place, double minimum, double maximum, double magnitude) {
    if (minimum > maximum) return;
    add(Statistic::minimum, place, minimum, std::max(magnitude, std::abs(minimum)), 1);
    add(Statistic::maximum, place, maximum, std::max(magnitude, std::abs(maximum)), 1);
  }

  std::vector<MeasuredFeature> features;

 private:
  void add(Statistic statistic, const std::string& place, double value, double magnitude, double cells) {
    std::string name = variable_.name;
    if (!place.empty()) name += " " + place;
    if (statistic != Statistic::mean) name += " " + statistic_name(statistic);
    features.push_back({{.name = name,
                         .statistic = statistic,
                         .place = place,
                         .magnitude = magnitude,
                         .effective_cells = cells},
                        value});
  }

  const Variable& variable_;
  const GridWeights& grid_;
};

template <class Pick>
std::vector<AreaMean> by_level(const std::vector<LevelSummary>& levels, const Pick& pick) {
  std::vector<AreaMean> means(levels.size());
  std::transform(levels.begin(), levels.end(), means.begin(), pick);
  return means;
}

void add_bands(FeatureList& list, const std::vector<LevelSummary>& levels) {
  std::vector<std::size_t> bands;
  for (std::size_t band = 0; band < latitude_band_count; ++band) {
    const auto has_values = [&](const LevelSummary& level) { return level.bands.at(band).share > 0; };
    if (std::any_of(levels.begin(), levels.end(), has_values)) bands.push_back(band);
  }
  if (bands.size() < 2) return;
  for (const auto band : bands) {
    list.add_average(Statistic::mean, band_label(band),
                     by_level(levels, [&](const LevelSummary& level) { return level.bands.at(band); }));
  }
}

void add_variation(FeatureList& list, const std::vector<LevelSummary>& levels) {
  list.add_average(Statistic::deviation, "", by_level(levels, [](const LevelSummary& level) {
                     return AreaMean{level.deviation, level.whole.magnitude, level.whole.share};
                   }));
  LevelSummary all;
  for (const auto& level : levels) {
    all.minimum = std::min(all.minimum, level.minimum);
    all.maximum = std::max(all.maximum, level.maximum);
  }
  if (!list.features.empty())
    list.add_extremes("", all.minimum, all.maximum, list.features[0].feature.magnitude);
}

}  // namespace

std::vector<MeasuredFeature> field_features(const Variable& variable, const std::vector<LevelSummary>& levels,
                                            const GridWeights& grid, FeatureSet set) {
  FeatureList list(variable, grid);
  if (set != FeatureSet::tolerance) {
    list.add_average(Statistic::mean, "",
                     by_level(levels, [](const LevelSummary& level) { return level.whole; }));
  }
  if (set == FeatureSet::means) return list.features;

  const auto labels = level_labels(variable.levels);
  for (std::size_t index = 0; index < levels.size(); ++index) {
    const auto& level = levels[index];
    if (set == FeatureSet::tolerance || levels.size() > 1) {
      list.add_average(Statistic::mean, labels[index], {level.whole});
    }
    if (set == FeatureSet::tolerance) {
      list.add_extremes(labels[index], level.minimum, level.maximum, level.whole.magnitude);
    }
  }
  if (set == FeatureSet::rich && grid.weights.size() > 1) {
    add_bands(list, levels);
    add_variation(list, levels);
  }
  return list.features;
}

}  // namespace ensign
