#include "stats/distributions.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace ensign {
namespace {

// Long double is slow, and differs between platforms.
constexpr boost::math::policies::policy<boost::math::policies::promote_double<false>> in_double;

}  // namespace

double normal_tail(double z) {
  return std::erfc(z / std::numbers::sqrt2) / 2;
}

double normal_beyond(double tail) {
  return std::numbers::sqrt2 * boost::math::erfc_inv(2 * tail, in_double);
}

double student_beyond(double tail, double degrees) {
  if (tail > 0.5) return -student_beyond(1 - tail, degrees);
  double complement = 0;
  const double x = boost::math::ibeta_inv(degrees / 2, 0.5, 2 * tail, &complement, in_double);
  return std::sqrt(degrees * complement / x);
}

double chi_squared_beyond(double tail, double degrees) {
  return 2 * boost::math::gamma_q_inv(degrees / 2, tail, in_double);
}

RateInterval binomial_interval(double hits, double trials) {
  RateInterval interval;
  if (hits > 0) interval.low = boost::math::ibeta_inv(hits, trials - hits + 1, 0.025, in_double);
  if (hits < trials) interval.high = boost::math::ibeta_inv(hits + 1, trials - hits, 0.975, in_double);
  return interval;
}

double combinations(std::size_t total, std::size_t chosen) {
  if (chosen > total) return 0;
  double count = 1;
  for (std::size_t step = 0; step < std::min(chosen, total - chosen); ++step) {
    count = count * static_cast<double>(total - step) / static_cast<double>(step + 1);
  }
  return count;
}

}  // namespace ensign
