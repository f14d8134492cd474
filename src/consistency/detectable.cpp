#include "consistency/detectable.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "consistency/pool.hpp"
#include "core/random.hpp"
#include "stats/distributions.hpp"
#include "stats/moments.hpp"

namespace ensign {

double shift_passing_by_values(double critical, std::size_t members, std::size_t runs) {
  const double pool = real(members + runs);
  const double explained = std::min(critical * pool / real(members * runs), 1 - 1e-12);
  const double t = std::sqrt((pool - 2) * explained / (1 - explained));
  return (t + normal_beyond(0.1) * std::sqrt(1 + t * t / (2 * (pool - 2)))) *
         std::sqrt(1 / real(members) + 1 / real(runs));
}

double shift_passing_by_ranks(double critical, std::size_t members, std::size_t runs) {
  constexpr std::size_t trials = 100;
  Random random(1, "detectable shift");
  std::vector<std::vector<double>> noises(trials, std::vector<double>(runs));
  for (std::vector<double>& noise : noises) {
    const double of_members = random.normal() / std::sqrt(real(members));
    for (double& value : noise) value = of_members + random.normal();
    std::ranges::sort(noise);
  }
  const std::vector<double> scores = scores_by_rank(members + runs);
  const auto mostly_passes = [&](double shift) {
    const auto passes = [&](const std::vector<double>& noise) {
      double sum = 0;
      for (std::size_t run = 0; run < runs; ++run) {
        sum += scores[run + std::lround(real(members) * normal_tail(-shift - noise[run]))];
      }
      return sum * sum > critical;
    };
    return 10 * static_cast<std::size_t>(std::ranges::count_if(noises, passes)) >= 9 * trials;
  };
  double low = 0;
  double high = 10;
  if (!mostly_passes(high)) return HUGE_VAL;
  while (high - low > 0.02) {
    const double middle = (low + high) / 2;
    (mostly_passes(middle) ? high : low) = middle;
  }
  return high;
}

}  // namespace ensign
