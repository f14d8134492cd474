#pragma once

#include <span>

// Sums over a field. Their order is fixed, so no bit depends on the instruction set, nor on whether
// floats are widened first.
namespace ensign {

/// A sum that carries its own rounding error along.
class AccurateSum {
 public:
  void add(double term) {
    const double sum = sum_ + term;
    const double taken = sum - sum_;
    error_ += (sum_ - (sum - taken)) + (term - taken);
    sum_ = sum;
  }
  [[nodiscard]] double value() const { return sum_ + error_; }

 private:
  double sum_ = 0;
  double error_ = 0;
};

struct WeightedSums {
  double values = 0;     // within about an ulp of `magnitude`; not finite if any value is not
  double magnitude = 0;  // of the absolute values
};

WeightedSums weighted_sums(std::span<const float> values, std::span<const double> weights);
WeightedSums weighted_sums(std::span<const double> values, std::span<const double> weights);

}  // namespace ensign
