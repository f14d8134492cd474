// Winds as the truth has them: east and north, and as a speed.
#pragma once

#include "scoring/matching.hpp"

namespace ensign {

bool is_wind_component(const NamedField& field);

/// Whether the two components would be scored along different axes.
bool point_apart(const NamedField& a, const NamedField& b);

/// Whether the winds of the two lie on the same cells, and neither says that they point east and north.
/// They can then be scored as they are.
bool share_wind_axes(const Dataset& a, const Dataset& b);

/// Turns each pair of components that follow their grid to east and north, as they are read. The grid's own
/// positions give the angle. Staggered components are left as they are.
void turn_winds(Dataset& dataset);

/// Adds the speed of each pair of components, and the components of each speed and direction, where it lacks
/// them.
void complete_winds(Dataset& dataset);

}  // namespace ensign
