#include "stats/rank_tests.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/distributions.hpp"
#include "stats/moments.hpp"

namespace ensign {

MannWhitney::MannWhitney(std::size_t first, std::size_t second)
    : pairs_(real(first * second)), pool_(real(first + second)) {
  constexpr std::size_t largest_exact = 8;
  const auto [small, large] = std::minmax(first, second);
  if (small > largest_exact) return;
  // The ways to reach each U are the coefficients of a Gaussian binomial. The lower half is all that is
  // needed.
  std::vector<double> ways(first * second / 2 + 1);
  ways[0] = 1;
  for (std::size_t step = 1; step <= small; ++step) {
    for (std::size_t u = ways.size(); u-- > large + step;) ways[u] -= ways[u - large - step];
    for (std::size_t u = step; u < ways.size(); ++u) ways[u] += ways[u - step];
  }
  std::partial_sum(ways.begin(), ways.end(), std::back_inserter(at_most_));
  for (double& share : at_most_) share /= combinations(first + second, small);
}

double MannWhitney::p_value(double statistic, double ties) const {
  const double size = std::abs(statistic);
  if (ties == 0 && !at_most_.empty())
    return std::min(1.0, 2 * at_most_[static_cast<std::size_t>((pairs_ - size) / 2)]);
  const double variance = pairs_ / 12 * (pool_ + 1 - ties / (pool_ * (pool_ - 1)));
  return size <= 1 ? 1 : 2 * normal_tail((size - 1) / 2 / std::sqrt(variance));
}

KolmogorovSmirnov::KolmogorovSmirnov(std::size_t first, std::size_t second)
    : first_(first), second_(second), known_(first * second + 1, -1) {}

double KolmogorovSmirnov::p_value(std::size_t distance) {
  double& known = known_.at(distance);
  if (known >= 0) return known;
  // The share of the orderings of i and j values whose gap has reached the distance. No term cancels.
  std::vector<double> reached(second_ + 1);
  for (std::size_t i = 0; i <= first_; ++i) {
    for (std::size_t j = 0; j <= second_; ++j) {
      if (std::abs(real(i * second_) - real(j * first_)) >= real(distance)) {
        reached[j] = 1;
      } else if (j > 0) {
        reached[j] = (real(i) * reached[j] + real(j) * reached[j - 1]) / real(i + j);
      }
    }
  }
  return known = reached.back();
}

Discoveries benjamini_hochberg(std::span<const TiedPValues> ascending, double rate) {
  double tests = 0;
  for (const TiedPValues& tied : ascending) tests += real(tied.count);
  Discoveries discoveries;
  std::uint64_t rank = 0;
  for (const TiedPValues& tied : ascending) {
    rank += tied.count;
    const double adjusted = tied.p_value * tests / real(rank);
    discoveries.smallest_adjusted_p = std::min(discoveries.smallest_adjusted_p, adjusted);
    if (adjusted > rate) continue;
    discoveries.count = rank;
    discoveries.threshold = tied.p_value;
  }
  return discoveries;
}

}  // namespace ensign
