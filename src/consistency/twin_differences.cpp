#include "consistency/twin_differences.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>
#include "core/error.hpp"
#include "core/text.hpp"
#include "stats/moments.hpp"

namespace ensign {
namespace {

/// The root of the summed squared distances from each digest to the next.
double scatter_of(std::size_t count, const std::function<Digest(std::size_t)>& digest) {
  double scatter = 0;
  for (std::size_t index = 1; index < count; ++index)
    scatter = std::hypot(scatter, tile_distance(difference(digest(index), digest(index - 1))));
  return scatter;
}

}  // namespace

TwinDifferences::TwinDifferences(const Reference& reference, const Candidate& twins)
    : members_(reference.members), twins_(twins.runs()) {
  if (twins_.size() > reference.digested()) {
    reject(reference.name,
           fmt::format("it has the digests of {}, too few to pair with {}",
                       counted(reference.digested(), "member"), counted(twins_.size(), "run")),
           reference.digested() == 0 ? "Make it again with the default features"
                                     : "Give only the twins of those first members, in the same order");
  }
  const Layout& layout = members_.layout;
  std::multimap<std::pair<std::size_t, std::optional<std::size_t>>, std::size_t> columns;
  for (std::size_t column = 0; column < layout.features.size(); ++column) {
    const Feature& feature = layout.features[column];
    if (feature.level) columns.emplace(std::pair(feature.field, feature.time), column);
  }
  for (const Slab& slab : layout.slabs) {
    auto& own = level_means_.emplace_back();
    for (auto [entry, end] = columns.equal_range({slab.field, slab.time}); entry != end && slab.levels > 1;
         ++entry) {
      const auto level = layout.features[entry->second].level;
      if (level >= slab.first_level && level < slab.first_level + slab.levels) own.push_back(entry->second);
    }
  }
}

std::vector<Digest> TwinDifferences::of_slab(std::size_t slab) const {
  std::vector<Digest> differences(count());
  for (std::size_t run = 0; run < count(); ++run)
    differences[run] = difference(twins_[run].digests[slab], members_.runs[run].digests[slab]);
  return differences;
}

std::vector<double> TwinDifferences::of_feature(std::size_t column) const {
  std::vector<double> differences(count());
  for (std::size_t run = 0; run < count(); ++run)
    differences[run] = twins_[run].values[column] - members_.runs[run].values[column];
  return differences;
}

bool TwinDifferences::are_identical() const {
  return std::equal(twins_.begin(), twins_.end(), members_.runs.begin(), same_run);
}

bool TwinDifferences::are_paired() const {
  // By time and slab. The differences of independent runs scatter as much as runs and members together, which
  // is a ratio of 1.
  std::map<std::optional<std::size_t>, std::vector<double>> twin_ratios;
  std::map<std::optional<std::size_t>, std::vector<double>> spread_ratios;
  for (std::size_t slab = 0; slab < members_.layout.slabs.size(); ++slab) {
    const double members =
        scatter_of(count(), [&](std::size_t run) { return members_.runs[run].digests[slab]; });
    if (members == 0) continue;
    const double runs = scatter_of(count(), [&](std::size_t run) { return twins_[run].digests[slab]; });
    const auto differences = of_slab(slab);
    const auto time = members_.layout.slabs[slab].time;
    twin_ratios[time].push_back(scatter_of(count(), [&](std::size_t run) { return differences[run]; }) /
                                std::hypot(members, runs));
    spread_ratios[time].push_back(runs / members);
  }
  return twin_ratios.empty() || std::ranges::any_of(twin_ratios, [&](const auto& entry) {
           const double spread = quantile_of(spread_ratios.at(entry.first), 0.5);
           return quantile_of(entry.second, 0.25) < 0.7 || spread > 3 || spread < 1.0 / 3;
         });
}

}  // namespace ensign
