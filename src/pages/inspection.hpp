#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "data/dataset.hpp"
#include "ensign/report.hpp"

namespace ensign {

struct ValueRange {
  double least = HUGE_VAL;  // of the finite values
  double most = -HUGE_VAL;
  std::size_t finite = 0;
  std::size_t missing = 0;
  std::size_t infinite = 0;
};

struct InspectedVariable {
  const Variable* variable = nullptr;
  bool is_weights = false;
  std::optional<ValueRange> range;  // absent where the values were not read
};

Report describe_inspection(const Dataset& dataset, const std::vector<InspectedVariable>& variables);

}  // namespace ensign
