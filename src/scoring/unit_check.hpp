#pragma once

#include "data/level_view.hpp"
#include "scoring/matching.hpp"

namespace ensign {

/// Of a pressure level in the standard atmosphere, in metres.
double standard_height(double hectopascals);

/// Rejects values that are impossible in the field's units and right in other common ones.
void check_unit_label(const NamedField& field, LevelView values);

}  // namespace ensign
