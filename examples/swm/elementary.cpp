#include "elementary.hpp"

#include <cmath>
#include <numbers>

namespace swm {

double sine(long double radians) {
  constexpr long double pi = std::numbers::pi_v<long double>;
  const long half_turns = std::lround(radians / pi);
  const long double x = radians - static_cast<long double>(half_turns) * pi;
  long double series = 1;
  for (int order = 24; order > 0; order -= 2) series = 1 - series * x * x / (order * (order + 1));
  return static_cast<double>(half_turns % 2 == 0 ? x * series : -x * series);
}

double cosine(long double radians) {
  return sine(std::numbers::pi_v<long double> / 2 - radians);
}

double exponential(double power) {
  constexpr long double ln2 = std::numbers::ln2_v<long double>;
  if (power < -700) return 0;
  const long doublings = std::lround(power / ln2);
  const long double x = power - static_cast<long double>(doublings) * ln2;
  long double series = 1;
  for (int order = 16; order > 0; --order) series = 1 + series * x / order;
  return std::ldexp(static_cast<double>(series), static_cast<int>(doublings));
}

}  // namespace swm
