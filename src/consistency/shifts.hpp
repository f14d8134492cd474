#pragma once

#include <vector>

#include "consistency/exact.hpp"
#include "core/matrix.hpp"

// What a report says of a candidate beyond the verdict. Nothing here decides one.
namespace ensign {

/// The reference's principal components along which the candidate is farthest off, worst first.
std::vector<ComponentShift> component_shifts(const Matrix& reference, const Matrix& candidate, double alpha);

/// The median, over the features that vary in the reference, of the runs' deviation over the members'.
double typical_spread_ratio(const Matrix& reference, const Matrix& candidate);

}  // namespace ensign
