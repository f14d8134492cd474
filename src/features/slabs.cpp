#include "features/slabs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include "stats/moments.hpp"

namespace ensign {

std::vector<std::size_t> spaced_steps(std::size_t count) {
  constexpr std::size_t most = 8;
  constexpr std::size_t early = 5;
  std::vector<std::size_t> steps(count <= most ? count : early);
  std::iota(steps.begin(), steps.end(), 0);
  while (steps.size() < std::min(count, most)) {
    const double growth = std::pow(real(count - 1) / real(steps.back()), 1 / real(most - steps.size()));
    steps.push_back(std::max<std::size_t>(steps.back() + 1, std::lround(real(steps.back()) * growth)));
  }
  return steps;
}

std::size_t levels_per_slab(const std::vector<FieldShape>& fields) {
  constexpr std::size_t most_bytes = 19'500'000;
  constexpr std::size_t feature_bytes = digested_members * sizeof(double) + 170;  // with its names
  constexpr std::size_t slab_bytes = digest_sums * (digested_members * sizeof(float) + sizeof(double)) + 100;
  for (std::size_t shared = 1;; ++shared) {
    std::size_t bytes = 0;
    bool can_shrink = false;
    for (const auto& [times, levels] : fields) {
      bytes += times * ((levels + 1) * feature_bytes + (levels + shared - 1) / shared * slab_bytes);
      can_shrink |= levels > shared;
    }
    if (bytes <= most_bytes || !can_shrink) return shared;
  }
}

std::vector<MeasuredSlab> field_slabs(const std::vector<LevelSummary>& levels, std::size_t slab_levels) {
  std::vector<MeasuredSlab> slabs;
  for (std::size_t first = 0; first < levels.size(); first += slab_levels) {
    const std::size_t count = std::min(slab_levels, levels.size() - first);
    MeasuredSlab measured{{.first_level = first, .levels = count}};
    double mean_square = 0;
    double variance = 0;
    for (const LevelSummary& level : std::span(levels).subspan(first, count)) {
      const LevelDigest& own = *level.digest;
      for (std::size_t at = 0; at < digest_sums; ++at) measured.digest[at] += own.sums[at] / real(count);
      mean_square += own.mean_square / real(count);
      variance += std::max(0.0, own.mean_square - own.mean * own.mean) / real(count);
    }
    measured.slab.rms = std::sqrt(mean_square);
    measured.slab.deviation = std::sqrt(variance);
    slabs.push_back(measured);
  }
  return slabs;
}

}  // namespace ensign
