#pragma once

#include <memory>

#include "data/grid.hpp"
#include "io/cf/catalogue.hpp"

namespace ensign {

/// The faces of a UGRID mesh along `dimensions`, with areas from their corners, and centres from those too if
/// `known` has none. Null where the file has no such mesh in degrees.
std::shared_ptr<const Grid> ugrid_faces(Catalogue& catalogue, const Names& dimensions, const Grid& known);

}  // namespace ensign
