// Moving 2 m temperature from the model's terrain to a station's.
#pragma once

#include "scoring/fields.hpp"

namespace ensign {

inline constexpr double standard_lapse_rate = 0.0065;  // K/m

/// The model's terrain: a field of the forecast's files or of `orography`, which may be null.
/// Absent for a forecast at stations that gives their elevations as a coordinate, and where there is none.
std::optional<NamedField> find_terrain(const NamedField& forecast, const Dataset* orography);
bool knows_terrain(const NamedField& forecast, const Dataset* orography);

/// Sets `forecast.to_station_height`, for a forecast whose terrain is known. `units` are the truth's.
/// A station whose height or model height is missing is left as it is.
void move_to_station_height(FieldSource& forecast, const Dataset* orography, const Grid& stations,
                            const std::string& units);

}  // namespace ensign
