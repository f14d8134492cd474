#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Two-sided p-values of the two-sample tests, as SciPy gives them by default.
namespace ensign {

/// Exact where a sample has at most 8 values and there are no ties; otherwise the normal approximation,
/// corrected for ties and for continuity.
class MannWhitney {
 public:
  MannWhitney(std::size_t first, std::size_t second);

  /// `statistic` is 2U - nm, and `ties` the sum of t^3 - t over the groups of equal values.
  [[nodiscard]] double p_value(double statistic, double ties) const;

 private:
  double pairs_;
  double pool_;
  std::vector<double> at_most_;  // P(U <= u); empty where the samples are too large
};

/// Exact for samples without ties, and too large with them.
class KolmogorovSmirnov {
 public:
  KolmogorovSmirnov(std::size_t first, std::size_t second);

  /// `distance` is nm times the largest gap between the two distribution functions. Remembers its answers.
  double p_value(std::size_t distance);

 private:
  std::size_t first_;
  std::size_t second_;
  std::vector<double> known_;
};

struct TiedPValues {
  double p_value = 1;
  std::uint64_t count = 0;
};

struct Discoveries {
  std::uint64_t count = 0;
  double threshold = 0;            // the largest p-value among them
  double smallest_adjusted_p = 1;  // Simes's p-value for there being nothing to discover
};

/// Benjamini and Hochberg's procedure at a false discovery `rate`, on ascending p-values.
Discoveries benjamini_hochberg(std::span<const TiedPValues> ascending, double rate);

}  // namespace ensign
