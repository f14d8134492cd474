#pragma once

#include <vector>
#include "ensign/field_view.hpp"
#include "features/sum_plan.hpp"

namespace ensign {

/// By level. It uses one thread, since the others are the model's.
std::vector<LevelSums> sum_on_cpu(const SumPlan& plan, const FieldView& field);

}  // namespace ensign
