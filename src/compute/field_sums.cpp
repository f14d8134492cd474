#include "compute/field_sums.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "compute/instruction_set.hpp"
#include "core/error.hpp"

namespace ensign {
namespace {

constexpr std::size_t sum_lanes = 16;
// A lane adds only this many terms plainly, which keeps their error below an ulp of the whole.
constexpr std::size_t terms_per_lane = 16;

using SumLanes = std::array<double, sum_lanes>;

template <class Value>
WeightedSums sum_in_lanes(const Value* values, const double* weights, std::size_t count) {
  SumLanes sums{};
  SumLanes errors{};
  SumLanes magnitudes{};
  const std::size_t whole = count - count % sum_lanes;
  for (std::size_t begin = 0; begin < whole; begin += sum_lanes * terms_per_lane) {
    const std::size_t end = std::min(whole, begin + sum_lanes * terms_per_lane);
    SumLanes block{};
    for (std::size_t at = begin; at < end; at += sum_lanes) {
#pragma omp simd
      for (std::size_t lane = 0; lane < sum_lanes; ++lane) {
        const double term = weights[at + lane] * static_cast<double>(values[at + lane]);
        block[lane] += term;
        magnitudes[lane] += std::abs(term);
      }
    }
#pragma omp simd
    for (std::size_t lane = 0; lane < sum_lanes; ++lane) {
      const double sum = sums[lane] + block[lane];
      const double taken = sum - sums[lane];
      errors[lane] += (sums[lane] - (sum - taken)) + (block[lane] - taken);
      sums[lane] = sum;
    }
  }
  AccurateSum total;
  double magnitude = 0;
  for (std::size_t lane = 0; lane < sum_lanes; ++lane) {
    total.add(sums[lane]);
    total.add(errors[lane]);
    magnitude += magnitudes[lane];
  }
  for (std::size_t at = whole; at < count; ++at) {
    const double term = weights[at] * static_cast<double>(values[at]);
    total.add(term);
    magnitude += std::abs(term);
  }
  return {total.value(), magnitude};
}

template <class Value>
WeightedSums sum_field(std::span<const Value> values, std::span<const double> weights) {
  ensure(values.size() == weights.size(), "each cell has a weight");
  return vectorised([&] { return sum_in_lanes(values.data(), weights.data(), values.size()); });
}

}  // namespace

WeightedSums weighted_sums(std::span<const float> values, std::span<const double> weights) {
  return sum_field(values, weights);
}

WeightedSums weighted_sums(std::span<const double> values, std::span<const double> weights) {
  return sum_field(values, weights);
}

}  // namespace ensign
