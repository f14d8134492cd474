#pragma once

#include <vector>

namespace ensign {

struct ShapiroWilk {
  double w = 1;
  double p_value = 1;
};

/// By Royston's approximation, which is meant for 3 to 5000 values. They must not all be equal.
ShapiroWilk shapiro_wilk(std::vector<double> values);

}  // namespace ensign
