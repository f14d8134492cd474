#include "features/feature_sets.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <span>

#include "compute/field_sums.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign {

/// Collects the features of one variable at one time. Stored references find a feature by its statistic and
/// its place, so those words must not change.
class FeatureList {
 public:
  const Variable& variable;
  const std::vector<LevelSummary>& levels;
  const GridWeights& grid;
  std::vector<MeasuredFeature> features;

  /// The plain average of what `pick` gives, over those levels that have values.
  void add_average(const char* statistic, const std::string& place, std::span<const LevelSummary> over,
                   const std::function<AreaMean(const LevelSummary&)>& pick = &LevelSummary::whole) {
    AccurateSum sum;
    double magnitude = 0;
    double share = 0;
    double count = 0;
    for (const LevelSummary& summary : over) {
      const AreaMean level = pick(summary);
      if (level.share <= 0) continue;
      sum.add(level.mean);
      magnitude += level.magnitude;
      share += level.share;
      ++count;
    }
    if (count == 0) return;
    add(statistic, place, sum.value() / count, magnitude / count,
        std::max(1.0, share * grid.effective_cells));
  }

  void add_extremes(const std::string& place, std::span<const LevelSummary> over, double magnitude) {
    const double minimum = std::ranges::min_element(over, {}, &LevelSummary::minimum)->minimum;
    const double maximum = std::ranges::max_element(over, {}, &LevelSummary::maximum)->maximum;
    if (minimum > maximum) return;
    add("minimum", place, minimum, std::max(magnitude, std::abs(minimum)), 1);
    add("maximum", place, maximum, std::max(magnitude, std::abs(maximum)), 1);
  }

  [[nodiscard]] std::vector<std::string> level_labels() const {
    if (levels.size() == 1) return {""};
    std::vector<std::string> labels;
    // Through float, so that a single-precision build gives the same labels.
    for (const double value : variable.levels.values)
      labels.push_back(fmt::format("{:.5g} hPa", static_cast<float>(value)));
    if (variable.levels.units != "hPa" || std::set(labels.begin(), labels.end()).size() < labels.size()) {
      for (std::size_t level = 0; level < labels.size(); ++level)
        labels[level] = fmt::format("level {}", level + 1);
    }
    return labels;
  }

 private:
  void add(const std::string& statistic, const std::string& place, double value, double magnitude,
           double cells) {
    std::string name = variable.name;
    if (!place.empty()) name += " " + place;
    if (statistic != "mean") name += " " + statistic;
    features.push_back({{.name = name,
                         .statistic = statistic,
                         .place = place,
                         .magnitude = magnitude,
                         .effective_cells = cells},
                        value});
  }
};

namespace {

void global_mean(FeatureList& list) {
  list.add_average("mean", "", list.levels);
}

void level_means(FeatureList& list) {
  const auto labels = list.level_labels();
  for (std::size_t level = 0; labels.size() > 1 && level < labels.size(); ++level) {
    list.add_average("mean", labels[level], {&list.levels[level], 1});
    if (list.levels[level].whole.share > 0) list.features.back().feature.level = level;
  }
}

void band_means(FeatureList& list) {
  std::vector<std::size_t> bands;
  for (std::size_t band = 0; band < latitude_band_count; ++band) {
    const auto has_values = [&](const LevelSummary& level) { return level.bands.at(band).share > 0; };
    if (std::ranges::any_of(list.levels, has_values)) bands.push_back(band);
  }
  if (bands.size() < 2) return;
  for (const auto band : bands) {
    list.add_average("mean", band_label(band), list.levels,
                     [&](const LevelSummary& level) { return level.bands.at(band); });
  }
}

void spatial_variation(FeatureList& list) {
  if (list.grid.weights.size() == 1 || list.features.empty()) return;
  list.add_average("deviation", "", list.levels, [](const LevelSummary& level) {
    return AreaMean{level.deviation, level.whole.magnitude, level.whole.share};
  });
  list.add_extremes("", list.levels, list.features.back().feature.magnitude);
}

void level_means_and_extremes(FeatureList& list) {
  const auto labels = list.level_labels();
  for (std::size_t level = 0; level < labels.size(); ++level) {
    list.add_average("mean", labels[level], {&list.levels[level], 1});
    list.add_extremes(labels[level], {&list.levels[level], 1}, list.levels[level].whole.magnitude);
  }
}

const std::vector<FeatureSet>& feature_sets() {
  static const std::vector<FeatureSet> sets{
      {.name = "digest", .digests = true, .kinds = {global_mean, level_means}},
      {.name = "means", .kinds = {global_mean}},
      {.name = "rich", .detailed = true, .kinds = {global_mean, level_means, band_means, spatial_variation}},
      {.name = tolerance_features, .detailed = true, .weighted = false, .kinds = {level_means_and_extremes}}};
  return sets;
}

}  // namespace

std::vector<std::string> feature_set_names() {
  std::vector<std::string> names;
  for (const FeatureSet& set : feature_sets()) {
    if (set.name != tolerance_features) names.push_back(set.name);
  }
  return names;
}

const FeatureSet& feature_set(const std::string& name) {
  for (const FeatureSet& set : feature_sets()) {
    if (set.name == name || name.empty()) return set;
  }
  reject("features", fmt::format("there is no set '{}'", name), suggest(name, feature_set_names()));
}

std::vector<MeasuredFeature> field_features(const Variable& variable, const std::vector<LevelSummary>& levels,
                                            const GridWeights& grid, const FeatureSet& set) {
  FeatureList list{variable, levels, grid};
  for (const auto kind : set.kinds) kind(list);
  return std::move(list.features);
}

}  // namespace ensign
