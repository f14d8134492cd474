#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace ensign {

/// Two places whose values a sorting network puts in order.
struct Comparator {
  std::uint32_t low;
  std::uint32_t high;
};

/// Batcher's merge exchange, Algorithm 5.2.2M of Knuth: the same comparisons whatever the values.
inline std::vector<Comparator> sorting_network(std::size_t count) {
  std::vector<Comparator> network;
  const std::size_t half = std::bit_ceil(count) / 2;
  for (std::size_t p = half; p > 0; p /= 2) {
    for (std::size_t q = half, r = 0, distance = p; distance > 0; distance = q - p, q /= 2, r = p) {
      for (std::size_t low = 0; low + distance < count; ++low) {
        if ((low & p) == r)
          network.push_back({static_cast<std::uint32_t>(low), static_cast<std::uint32_t>(low + distance)});
      }
    }
  }
  return network;
}

}  // namespace ensign
