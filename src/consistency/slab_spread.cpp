#include "consistency/slab_spread.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>
#include "stats/moments.hpp"

namespace ensign {
namespace {

SlabSpread spread_of_slab(std::span<const Run> members, std::size_t slab) {
  SlabSpread spread;
  const double count = real(members.size());
  // Measured from the first member, so that a constant's mean is exactly that constant.
  const Digest& origin = members.front().digests[slab];
  for (std::size_t at = 0; at < digest_sums; ++at) {
    double sum = 0;
    double low = 0;
    double high = 0;
    for (const Run& member : members) {
      const double offset = member.digests[slab][at] - origin[at];
      sum += offset;
      low = std::min(low, offset);
      high = std::max(high, offset);
    }
    spread.mean[at] = origin[at] + sum / count;
    spread.range = std::max(spread.range, high - low);
  }
  std::vector<double> distances;
  for (const Run& member : members)
    distances.push_back(tile_distance(difference(member.digests[slab], spread.mean)) * count / (count - 1));
  spread.farthest = std::ranges::max(distances);
  if (spread.farthest > 0)
    spread.reach =
        spread.farthest * (spread.farthest / std::max(quantile_of(distances, 0.5), spread.farthest / count));
  return spread;
}

}  // namespace

std::vector<SlabSpread> slab_spreads(const Reference& reference) {
  const auto& [layout, members] = reference.members;
  std::vector<SlabSpread> spreads;
  std::vector<double> field_reach(layout.fields.size());
  std::vector<double> field_size(layout.fields.size());
  for (const Slab& slab : layout.slabs) {
    spreads.push_back(spread_of_slab(std::span(members).first(reference.digested()), spreads.size()));
    field_reach[slab.field] = std::max(field_reach[slab.field], spreads.back().reach);
    field_size[slab.field] = std::max({field_size[slab.field], slab.rms, spreads.back().reach});
  }
  for (std::size_t index = 0; index < spreads.size(); ++index) {
    SlabSpread& spread = spreads[index];
    const std::size_t field = layout.slabs[index].field;
    const bool has_rare_events = spread.reach == 0 || spread.reach > 3 * spread.farthest;
    spread.rare_reach = field_size[field] == 0 ? absurd_value
                        : has_rare_events      ? field_reach[field]
                                               : spread.reach;
    spread.jump_reach = std::max(spread.rare_reach, std::min(field_reach[field], 10 * spread.reach));
  }
  return spreads;
}

}  // namespace ensign
