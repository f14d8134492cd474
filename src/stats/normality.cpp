#include "stats/normality.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <numbers>

#include "core/error.hpp"
#include "stats/distributions.hpp"
#include "stats/moments.hpp"

// The constants are those of algorithm AS R94 (Royston 1995).
namespace ensign {
namespace {

double polynomial(double x, std::initializer_list<double> ascending) {
  double sum = 0;
  double power = 1;
  for (const double coefficient : ascending) {
    sum += coefficient * power;
    power *= x;
  }
  return sum;
}

/// The weights of the upper half of the sorted values, from the largest down; the lower half's are opposite.
std::vector<double> order_weights(std::size_t count) {
  if (count == 3) return {std::sqrt(0.5)};
  std::vector<double> weights(count / 2);
  double squares = 0;
  for (std::size_t rank = 0; rank < weights.size(); ++rank) {
    weights[rank] = normal_beyond((real(rank) + 0.625) / (real(count) + 0.25));
    squares += 2 * weights[rank] * weights[rank];
  }
  const double u = 1 / std::sqrt(real(count));
  std::vector<double> corrections{polynomial(u, {0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056})};
  if (count > 5)
    corrections.push_back(polynomial(u, {0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633}));
  double inner_squares = squares;
  double inner_share = 1;
  for (std::size_t rank = 0; rank < corrections.size(); ++rank) {
    inner_squares -= 2 * weights[rank] * weights[rank];
    weights[rank] = weights[rank] / std::sqrt(squares) + corrections[rank];
    inner_share -= 2 * weights[rank] * weights[rank];
  }
  for (std::size_t rank = corrections.size(); rank < weights.size(); ++rank) {
    weights[rank] *= std::sqrt(inner_share / inner_squares);
  }
  return weights;
}

double p_value_of_w(double w, std::size_t count) {
  if (count == 3) return std::max(0.0, 1 - 6 / std::numbers::pi * std::acos(std::sqrt(w)));
  const double gap = std::log1p(-w);
  const double n = real(count);
  if (count > 11) {
    return normal_tail((gap - polynomial(std::log(n), {-1.5861, -0.31082, -0.083751, 0.0038915})) /
                       std::exp(polynomial(std::log(n), {-0.4803, -0.082676, 0.0030302})));
  }
  const double bound = polynomial(n, {-2.273, 0.459});
  if (gap >= bound) return 0;
  return normal_tail((-std::log(bound - gap) - polynomial(n, {0.544, -0.39978, 0.025054, -6.714e-4})) /
                     std::exp(polynomial(n, {1.3822, -0.77857, 0.062767, -0.0020322})));
}

}  // namespace

ShapiroWilk shapiro_wilk(std::vector<double> values) {
  std::ranges::sort(values);
  ensure(values.size() >= 3 && values.front() < values.back(), "normality is tested on values that vary");
  Matrix sorted(values.size(), 1);
  std::ranges::copy(values, sorted.data());
  const Matrix unit = unit_columns(sorted).values;
  const std::vector<double> weights = order_weights(values.size());
  double correlation = 0;
  for (std::size_t rank = 0; rank < weights.size(); ++rank) {
    correlation += weights[rank] * (unit(values.size() - 1 - rank, 0) - unit(rank, 0));
  }
  const double w = std::min(1.0, correlation * correlation);
  return {w, p_value_of_w(w, values.size())};
}

}  // namespace ensign
