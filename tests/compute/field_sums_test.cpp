#include "compute/field_sums.hpp"

#include <cmath>
#include <vector>

#include "compute/instruction_set.hpp"
#include "core/random.hpp"
#include "support/catch.hpp"

using namespace ensign;

TEST_CASE("field sums have the same bits on every instruction set, from floats or doubles") {
  Random random(3);
  for (const std::size_t count : {0, 1, 15, 16, 17, 255, 256, 257, 13824}) {
    std::vector<float> floats(count);
    std::vector<double> weights(count);
    for (auto& value : floats) value = static_cast<float>(random.normal());
    for (auto& weight : weights) weight = 1 + random.symmetric();
    const std::vector<double> doubles(floats.begin(), floats.end());
    use_instruction_set(InstructionSet::portable);
    const auto expected = weighted_sums(doubles, weights);
    for (const auto set : available_instruction_sets()) {
      use_instruction_set(set);
      CHECK(weighted_sums(floats, weights).values == expected.values);
      CHECK(weighted_sums(doubles, weights).values == expected.values);
      CHECK(weighted_sums(floats, weights).magnitude == expected.magnitude);
    }
  }
}

TEST_CASE("a million terms sum to within an ulp") {
  // Whole numbers, so that integer arithmetic gives the exact sum.
  Random random(5);
  std::vector<double> values(1'000'003);
  std::uint64_t exact = 0;
  for (auto& value : values) {
    const std::uint64_t term = (1ULL << 43U) + random.below(1ULL << 42U);
    exact += term;
    value = static_cast<double>(term);
  }
  const auto sums = weighted_sums(values, std::vector<double>(values.size(), 1.0));
  CHECK(sums.values == Approx(static_cast<double>(exact)).epsilon(2.3e-16));
}

TEST_CASE("a NaN or Inf in any cell reaches the sum") {
  for (std::size_t cell = 0; cell < 40; ++cell) {
    std::vector<float> values(40, 1);
    values[cell] = cell % 2 == 0 ? NAN : INFINITY;
    CHECK_FALSE(std::isfinite(weighted_sums(values, std::vector<double>(40, 0.5)).values));
  }
}
