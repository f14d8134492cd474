#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace ensign {

/// SplitMix64. The standard library's distributions differ between platforms; this does not.
/// Stored references depend on the sequence, so it must never change.
class Random {
 public:
  /// Streams of one seed are independent of each other.
  explicit Random(std::uint64_t seed, std::string_view stream = {});

  std::uint64_t bits();
  /// Uniform in [-1, 1).
  double symmetric();
  /// Uniform in [0, bound).
  std::size_t below(std::size_t bound);
  /// Standard normal. Its last bits follow the platform's logarithm.
  double normal();
  /// `count` different numbers below `bound`, in random order.
  std::vector<std::size_t> sample(std::size_t bound, std::size_t count);

 private:
  std::uint64_t state_;
};

}  // namespace ensign
