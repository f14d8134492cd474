#pragma once

#include "compute/scores/field_view.hpp"
#include "workflow/scoring/matching.hpp"

namespace ensign {

/// Rejects values that are impossible in the field's units and right in other common ones.
void check_unit_label(const NamedField& field, FieldView values);

}  // namespace ensign
