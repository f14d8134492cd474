#include "gate/seeds.hpp"

#include <limits>
#include <set>

#include "core/random.hpp"

namespace ensign {

std::vector<std::int32_t> draw_seeds(std::int64_t seed, std::string_view stream, std::size_t count,
                                     const std::vector<std::int32_t>& taken) {
  Random random(static_cast<std::uint64_t>(seed), stream);
  std::set<std::int32_t> used(taken.begin(), taken.end());
  std::vector<std::int32_t> seeds;
  while (seeds.size() < count) {
    const auto drawn = static_cast<std::int32_t>(1 + random.below(std::numeric_limits<std::int32_t>::max()));
    if (used.insert(drawn).second) seeds.push_back(drawn);
  }
  return seeds;
}

}  // namespace ensign
