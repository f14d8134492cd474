#pragma once

#include <array>
#include <vector>

#include "data/cell_edges.hpp"

namespace ensign {

/// The shores of the sea within a box, as lines of longitude and latitude. They are GSHHG's at low resolution
/// (Wessel and Smith, 1996). Empty where ensign was built without them.
std::vector<std::vector<std::array<double, 2>>> coastlines_within(const Extent& box);

}  // namespace ensign
