#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>
#include "core/on_both.hpp"

namespace ensign {

/// SplitMix64. The standard library's distributions differ between platforms; this does not.
/// Stored references depend on the sequence, so it must never change.
class Random {
 public:
  /// Streams of one seed are independent of each other.
  explicit Random(std::uint64_t seed, std::string_view stream = {});

  std::uint64_t bits();

  /// What `bits` would give after this many other calls.
  [[nodiscard]] ENSIGN_ON_BOTH std::uint64_t bits_at(std::uint64_t index) const {
    std::uint64_t mixed = state_ + (index + 1) * increment;
    mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31U);
  }

  /// Likewise for `symmetric`.
  [[nodiscard]] ENSIGN_ON_BOTH double symmetric_at(std::uint64_t index) const {
    return static_cast<double>(bits_at(index) >> 11U) * 0x1p-52 - 1.0;
  }
  /// Uniform in [-1, 1).
  double symmetric();
  /// Uniform in [0, bound).
  std::size_t below(std::size_t bound);
  /// Standard normal. Its last bits follow the platform's logarithm.
  double normal();
  /// `count` different numbers below `bound`, in random order.
  std::vector<std::size_t> sample(std::size_t bound, std::size_t count);

 private:
  static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15U;
  std::uint64_t state_;
};

}  // namespace ensign
