#include "consistency/yardstick.hpp"

#include "consistency/ensembles.hpp"
#include "support/catch.hpp"

using namespace ensign;

namespace {

struct Builds {
  Random random{1};
  Matrix reference = normal_runs(random, 60, 12);
  Matrix moved(std::size_t column, double shift, double spread = 1) {
    return shifted(scaled(normal_runs(random, 3, 12), spread), column, shift);
  }
};

}  // namespace

TEST_CASE("a change is within the yardstick only when it is surely smaller") {
  Builds builds;
  const double size = GENERATE(100.0, 1e7);
  const Matrix yardstick = builds.moved(0, size);
  const YardstickResult half =
      weigh_against_yardstick(builds.reference, builds.moved(0, -size / 2), yardstick);
  CHECK(half.within);
  CHECK(half.ratio.estimate == Approx(0.5).margin(0.02));
  CHECK(half.ratio.low < 0.5);
  CHECK(half.ratio.high > 0.5);
  CHECK(half.exceeding.empty());
  CHECK_FALSE(weigh_against_yardstick(builds.reference, builds.moved(0, size), yardstick).within);
  CHECK_FALSE(weigh_against_yardstick(builds.reference, builds.moved(5, 2 * size), yardstick).within);
}

TEST_CASE("a smaller change in another feature is listed, and fails the strict mode") {
  Builds builds;
  const Matrix candidate = builds.moved(3, 50);
  const Matrix yardstick = builds.moved(0, 1000);
  const YardstickResult result = weigh_against_yardstick(builds.reference, candidate, yardstick);
  CHECK(result.within);
  REQUIRE(result.exceeding.size() == 1);
  CHECK(result.exceeding[0].column == 3);
  CHECK_FALSE(weigh_against_yardstick(builds.reference, candidate, yardstick, {.strict = true}).within);
}

TEST_CASE("a run far beyond the yardstick is never within it, however many others hide it") {
  Builds builds;
  Matrix candidate = normal_runs(builds.random, 30, 12);
  candidate(4, 2) = 300;
  const YardstickResult result = weigh_against_yardstick(builds.reference, candidate, builds.moved(0, 100));
  CHECK(result.smaller);
  CHECK(result.stray_run);
  CHECK_FALSE(result.within);
}

TEST_CASE("each bound on the largest shift holds about 95 times in 100, or more") {
  const double shift = GENERATE(6.0, 1e4);
  const double spread = GENERATE(1.0, 20.0);
  const std::size_t equally_moved = GENERATE(1, 12);
  Builds builds;
  int too_high = 0;
  int too_low = 0;
  for (int trial = 0; trial < 400; ++trial) {
    Matrix runs = builds.moved(0, 0, spread);
    for (std::size_t column = 0; column < equally_moved; ++column) runs = shifted(runs, column, shift);
    const Bounded size =
        weigh_against_yardstick(normal_runs(builds.random, 60, 12), runs, runs).candidate.size;
    too_high += size.low > shift ? 1 : 0;
    too_low += size.high < shift ? 1 : 0;
  }
  INFO("shift " << shift << ", spread " << spread << ", moved " << equally_moved);
  CHECK(too_high <= 33);  // 20 expected, plus three deviations
  CHECK(too_low <= 33);
}

TEST_CASE("one run cannot be weighed against a yardstick") {
  Builds builds;
  CHECK_THROWS_WITH(
      weigh_against_yardstick(builds.reference, normal_runs(builds.random, 1, 12), builds.moved(0, 100)),
      Says("at least 2 runs"));
}
