#include "features/sum_plan.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>
namespace ensign {

void LevelSums::merge(const LevelSums& other) {
  std::ranges::transform(sums, other.sums, sums.begin(), std::plus());
  magnitude += other.magnitude;
  squares += other.squares;
  missing_weight += other.missing_weight;
  missing += other.missing;
  infinite += other.infinite;
  mask += other.mask;
  checksum += other.checksum;
}

LevelSummary LevelSums::summary(const GridWeights& grid) const {
  LevelSummary level{.missing = missing, .infinite = infinite, .mask = mask, .checksum = checksum + mask};
  LevelDigest digest = grid.bins.value().normalised({.sums = sums, .mean_square = squares}, missing);
  // Where only cells without area have values, the difference is rounding.
  if (const double weight = grid.total - missing_weight; weight > 1e-13 * grid.total) {
    level.whole = {sums[0] / weight, magnitude / weight, weight / grid.total};
    digest.sums[0] = level.whole.mean;
  }
  level.sketch = grid.bins.value().sketch(digest.sums);
  level.digest = std::make_shared<const LevelDigest>(digest);
  return level;
}

SumPlan::SumPlan(std::vector<OwnCell> cells, bool with_shares) : have_shares(with_shares) {
  // Short enough to keep plain sums accurate and a GPU busy, and long enough that handing them on costs
  // little.
  const std::uint32_t longest = with_shares ? 8192 : 2048;
  constexpr std::size_t idle = digest_bands * digest_sectors;
  const auto group_of = [&](const OwnCell& cell) -> std::size_t {
    if (cell.weight <= 0) return idle;
    return with_shares ? cell.bins.tile : cell.bins.band * digest_sectors + cell.bins.sector;
  };
  std::vector<std::vector<std::uint32_t>> groups(idle + 1);
  for (std::uint32_t at = 0; at < cells.size(); ++at) groups[group_of(cells[at])].push_back(at);
  const Random random = cell_keys();
  for (const auto& group : groups) {
    const std::size_t pieces = (group.size() + longest - 1) / longest;
    for (std::size_t place = 0; place < group.size(); ++place) {
      const OwnCell& cell = cells[group[place]];
      if (place % ((group.size() + pieces - 1) / pieces) == 0)
        chunks.push_back({static_cast<std::uint32_t>(slots.size()), 0, cell.bins, cell.weight > 0});
      ++chunks.back().count;
      slots.push_back(cell.slot);
      keys.push_back(random.bits_at(cell.index));
      weights.push_back(cell.weight);
      if (with_shares) bins.push_back(cell.bins);
    }
  }
}

}  // namespace ensign
