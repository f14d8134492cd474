#include "stats/rank_tests.hpp"

#include "support/catch.hpp"

using namespace ensign;

TEST_CASE("Mann-Whitney p-values are those of scipy.stats.mannwhitneyu") {
  CHECK(MannWhitney(4, 5).p_value(2 * 3 - 20, 0) == Approx(0.1111111111111111));
  CHECK(MannWhitney(8, 30).p_value(2 * 16 - 240, 0) == Approx(3.2513015634957107e-05));
  CHECK(MannWhitney(7, 8).p_value(2 * 9.5 - 56, 24 + 60 + 6 + 6) == Approx(0.03455739801635));
  CHECK(MannWhitney(20, 20).p_value(2 * 120 - 400, 0) == Approx(0.03151710207456157));
  CHECK(MannWhitney(20, 20).p_value(2 * 134.5 - 400, 24360 + 990) == Approx(0.0236351019828339));
  CHECK(MannWhitney(50, 50).p_value(2 * 602 - 2500, 0) == Approx(8.053814195248918e-06));
  CHECK(MannWhitney(20, 20).p_value(0, 40 * 40 * 40 - 40) == 1);
}

TEST_CASE("Kolmogorov-Smirnov p-values are those of scipy.stats.ks_2samp") {
  CHECK(KolmogorovSmirnov(4, 5).p_value(15) == Approx(0.14285714285714285));
  CHECK(KolmogorovSmirnov(7, 8).p_value(35) == Approx(0.055944055944055944));
  CHECK(KolmogorovSmirnov(8, 30).p_value(192) == Approx(0.0001581482156734329));
  CHECK(KolmogorovSmirnov(20, 20).p_value(100) == Approx(0.571336004933722));
  CHECK(KolmogorovSmirnov(50, 50).p_value(900) == Approx(0.002834980581320342));
  CHECK(KolmogorovSmirnov(50, 50).p_value(0) == 1);
}

TEST_CASE("discoveries are those of scipy.stats.false_discovery_control") {
  std::vector<TiedPValues> ascending;
  for (const double p : {.001, .008, .039, .041, .042, .06, .074, .205, .212, .216})
    ascending.push_back({p, 1});
  CHECK(benjamini_hochberg(ascending, 0.05).count == 2);
  CHECK(benjamini_hochberg(ascending, 0.05).smallest_adjusted_p == Approx(0.01));
  CHECK(benjamini_hochberg(ascending, 0.09).count == 5);
  CHECK(benjamini_hochberg(ascending, 0.09).threshold == 0.042);
  CHECK(benjamini_hochberg(ascending, 0.005).count == 0);
}
