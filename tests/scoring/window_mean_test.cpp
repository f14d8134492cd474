#include "scoring/window_mean.hpp"

#include <cmath>

#include "core/random.hpp"
#include "support/catch.hpp"

namespace ensign {
namespace {

TEST_CASE("the moving triangular mean equals the plain one, with or without a cache") {
  constexpr int days = 366;
  Random random(3);
  std::vector<double> values(days);
  for (int day = 0; day < days; ++day)
    values[day] = day > 100 && day < 200 ? NAN : 55000 + 500 * random.normal();
  const auto sum_day = [&](int day, DaySums& total) {
    if (!std::isnan(values[day])) total = {{values[day]}, {1}};
  };
  for (const int reach : {1, 30, 179}) {
    for (const std::size_t cache_bytes : {0, 1 << 20}) {
      int agreed = 0;
      window_means(days, reach, 1, cache_bytes, sum_day, [&](int day, std::span<const double> mean) {
        double sum = 0;
        double weight = 0;
        for (int away = -reach; away <= reach; ++away) {
          const double value = values[(day + away + days) % days];
          if (std::isnan(value)) continue;
          sum += (reach - std::abs(away)) * value;
          weight += reach - std::abs(away);
        }
        agreed += weight == 0 ? std::isnan(mean[0]) : std::abs(mean[0] - sum / weight) < 1e-5;
      });
      CHECK(agreed == days);
    }
  }
}

}  // namespace
}  // namespace ensign
