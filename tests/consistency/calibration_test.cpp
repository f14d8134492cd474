#include "consistency/hold_out.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "consistency/ensembles.hpp"
#include "stats/normality.hpp"
#include "support/catch.hpp"

using namespace ensign;

TEST_CASE("Shapiro and Wilk's test gives SciPy's values") {
  const auto check = [](const std::vector<double>& values, double w, double p_value) {
    CHECK(shapiro_wilk(values).w == Approx(w).epsilon(1e-6));
    CHECK(shapiro_wilk(values).p_value == Approx(p_value).epsilon(1e-5));
  };
  check({1, 2, 4}, 0.9642857142857142, 0.6368868450289689);
  check({1, 2, 4, 8, 9}, 0.900963268768698, 0.41523242670712146);
  check({148, 154, 158, 160, 161, 162, 166, 170, 182, 195, 236}, 0.7888146948631716, 0.006703814061898823);
  std::vector<double> sines;
  for (int i = 1; i <= 60; ++i) sines.push_back(std::sin(i * i));
  check(sines, 0.9090890073555715, 0.0002868013466747963);
}

TEST_CASE("the MPAS slices have their known shares of non-normal variables") {
  NEEDS_REAL_DATA();
  std::vector<std::size_t> all(43);
  std::iota(all.begin(), all.end(), 0);
  CHECK(non_normal_columns(real_means("mpas/slices/step_03.nc"), all).size() == 28);
  CHECK(non_normal_columns(real_means("mpas/slices/step_06.nc"), all).size() == 11);
  CHECK(non_normal_columns(real_means("mpas/slices/step_09.nc"), all).size() == 5);
  CHECK(non_normal_columns(real_means("mpas/slices/step_12.nc"), all).size() == 2);
}

TEST_CASE("quantiles and intervals are SciPy's") {
  CHECK(student_beyond(1e-6, 9) == Approx(10.7201604099095));
  CHECK(chi_squared_beyond(0.05, 59) == Approx(77.93052380523044));
  CHECK(binomial_interval(3, 1000).low == Approx(0.0006190999316499173));
  CHECK(binomial_interval(3, 1000).high == Approx(0.008742023238657654));
}

TEST_CASE("held-out members show the exact rule's alpha, and the classic rule's drift") {
  Random random(1);
  const Matrix ensemble = normal_runs(random, 300, 20);
  const FalseAlarms exact = false_alarms(
      ensemble, {20, 3, 600}, 1, [](const Matrix& members, const Matrix& runs, std::uint64_t seed) {
        return exact_test(members, runs, {.alpha = 0.1, .seed = seed, .explain = false}).failed;
      });
  CHECK(exact.interval.low < 0.1);
  CHECK(exact.interval.high > 0.1);
  CHECK(classic_false_alarms(ensemble, {25, 3, 300}, {20, 2.0}, 1).alarms.rate > 0.1);
  CHECK(classic_false_alarms(ensemble, {297, 3, 300}, {20, 2.0}, 1).alarms.rate < 0.02);
}

TEST_CASE("more members and more runs detect smaller shifts") {
  Random random(2);
  const Matrix ensemble = normal_runs(random, 120, 10);
  const double usual = typical_detectable_shift(ensemble, {100, 3, 3}, {});
  CHECK(typical_detectable_shift(ensemble, {15, 3, 3}, {}) > 1.1 * usual);
  CHECK(typical_detectable_shift(ensemble, {100, 12, 3}, {}) == Approx(usual / 2).epsilon(0.15));
}
