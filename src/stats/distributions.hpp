#pragma once

#include <cstddef>

// The few tail areas and quantiles that the tests need, so that one file includes Boost.Math.
namespace ensign {

/// P(Z > z).
double normal_tail(double z);
/// The value that is exceeded with probability `tail`.
double normal_beyond(double tail);
double student_beyond(double tail, double degrees);
double chi_squared_beyond(double tail, double degrees);

struct RateInterval {
  double low = 0;
  double high = 1;
};

/// Clopper and Pearson's two-sided 95% interval. The counts may be effective ones, and so fractional.
RateInterval binomial_interval(double hits, double trials);

/// C(total, chosen); infinite where a double cannot hold it.
double combinations(std::size_t total, std::size_t chosen);

}  // namespace ensign
