#pragma once

#include <cstddef>
#include <vector>

// Areas on the unit sphere, from positions in degrees.
namespace ensign {

/// Of cells with great-circle edges, each given by `corners` positions in order round it, either way.
/// A corner that is NaN or repeats another adds nothing.
std::vector<double> polygon_areas(const std::vector<double>& latitudes, const std::vector<double>& longitudes,
                                  std::size_t corners);

/// Of the cells of a two-dimensional grid, from the distances between neighbouring centres.
std::vector<double> areas_from_centres(const std::vector<double>& latitudes,
                                       const std::vector<double>& longitudes, std::size_t columns);

}  // namespace ensign
