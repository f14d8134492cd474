// What a variable's attributes say of its period, its height and the direction of a wind.
#pragma once

#include "data/dataset.hpp"
#include "io/cf/catalogue.hpp"

namespace ensign {

Statistic statistic_of(const RawArray& array, const Names& time_dimensions);

/// In metres above the ground, for an array that has one height and no axis for it.
std::optional<double> height_of(const Catalogue& catalogue, const RawArray& array);

/// `horizontal` are the grid's dimensions, in the order of its cells.
WindAxes wind_axes_of(const Catalogue& catalogue, const RawArray& array, const Names& horizontal);

}  // namespace ensign
