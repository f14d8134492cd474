#pragma once

#include "consistency/location.hpp"

namespace ensign {

/// Sharpens a place that digests gave, from the fields of a twin and its member: the level and cell of their
/// largest difference in that variable at that time, and its map.
FaultPlace place_of_cell(FaultPlace estimate, const RunOutput& twin, const RunOutput& member);

}  // namespace ensign
