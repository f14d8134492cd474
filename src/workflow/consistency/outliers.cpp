#include "workflow/consistency/outliers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/text.hpp"
#include "report/numbers.hpp"

namespace ensign {
namespace {

constexpr std::size_t least_members_for_outliers = 8;
// A threshold in a model's physics, crossed in one member, can honestly do this much and more.
constexpr double notable_inflation = 30;
constexpr double blown_up_inflation = 1000;
constexpr double blown_up_share = 0.1;

std::optional<Outlier> outlier_in(const Ensemble& ensemble, std::size_t feature) {
  std::vector<double> offsets;
  for (const auto& run : ensemble.runs) offsets.push_back(run.values[feature]);
  auto sorted = offsets;
  std::sort(sorted.begin(), sorted.end());
  const std::size_t count = sorted.size();
  if (sorted[count / 4] == sorted[count - 1 - count / 4]) return std::nullopt;
  for (auto& offset : offsets) offset = std::abs(offset - sorted[count / 2]);

  const auto farthest = std::max_element(offsets.begin(), offsets.end());
  const double distance = std::exchange(*farthest, 0);
  double squares = 0;
  for (const double offset : offsets) squares += std::pow(offset / distance, 2);
  const double inflation = 1 / std::sqrt(squares);
  if (inflation < notable_inflation) return std::nullopt;
  const bool is_large = distance > blown_up_share * ensemble.layout.features[feature].magnitude;
  return Outlier{static_cast<std::size_t>(farthest - offsets.begin()), feature, inflation,
                 is_large && inflation > blown_up_inflation};
}

}  // namespace

std::vector<Outlier> find_outliers(const Ensemble& ensemble) {
  std::vector<Outlier> outliers;
  if (ensemble.runs.size() < least_members_for_outliers) return outliers;
  for (std::size_t feature = 0; feature < ensemble.layout.features.size(); ++feature) {
    if (const auto outlier = outlier_in(ensemble, feature)) outliers.push_back(*outlier);
  }
  std::stable_sort(outliers.begin(), outliers.end(), [](const Outlier& a, const Outlier& b) {
    return std::pair(a.blown_up, a.inflation) > std::pair(b.blown_up, b.inflation);
  });
  return outliers;
}

std::vector<std::string> outlier_notes(const Ensemble& ensemble) {
  std::vector<std::string> cases;
  for (const auto& outlier : find_outliers(ensemble)) {
    cases.push_back(fmt::format("{} ({} times, by {})", ensemble.layout.features[outlier.feature].name,
                                format_number(outlier.inflation, 2), ensemble.runs[outlier.member].name));
  }
  if (cases.empty()) return {};
  return {fmt::format("The test is blunt where a single member inflates sigma: {}.", listed(cases, 3))};
}

}  // namespace ensign
