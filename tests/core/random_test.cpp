#include "core/random.hpp"

#include <cmath>
#include <set>

#include "support/catch.hpp"

using namespace ensign;

TEST_CASE("the random bits are SplitMix64's published sequence") {
  Random random(0);
  CHECK(random.bits() == 0xe220a8397b1dcdafU);
  CHECK(random.bits() == 0x6e789e6aa1b965f4U);
  CHECK(random.bits() == 0x06c45d188009454fU);
}

TEST_CASE("random numbers have their distributions' moments, and streams are uncorrelated") {
  constexpr int draws = 100000;
  Random first(7, "u");
  Random second(7, "v");
  double mean = 0;
  double square = 0;
  double product = 0;
  double normal_square = 0;
  double normal_tail = 0;
  for (int draw = 0; draw < draws; ++draw) {
    const double uniform = first.symmetric();
    mean += uniform / draws;
    square += uniform * uniform / draws;
    product += uniform * second.symmetric() / draws;
  }
  for (int draw = 0; draw < draws; ++draw) {
    const double normal = first.normal();
    normal_square += normal * normal / draws;
    normal_tail += normal > 1.96 ? 1.0 / draws : 0;
  }
  // Each margin is about four standard errors.
  CHECK(mean == Approx(0).margin(0.007));
  CHECK(square == Approx(1.0 / 3).margin(0.004));
  CHECK(product == Approx(0).margin(0.004));
  CHECK(normal_square == Approx(1).margin(0.018));
  CHECK(normal_tail == Approx(0.025).margin(0.002));
}

TEST_CASE("a sample has no repeats, and cannot exceed its population") {
  Random random(3);
  const auto all = random.sample(5, 5);
  CHECK(std::set(all.begin(), all.end()) == std::set<std::size_t>{0, 1, 2, 3, 4});
  CHECK_THROWS_AS(random.sample(2, 3), std::logic_error);
}
