#pragma once

#include <memory>

#include "data/grid.hpp"
#include "io/cf/catalogue.hpp"

namespace ensign {

/// The positions that an array's CF `grid_mapping` gives its two horizontal `dimensions`, which it puts in
/// the order y, x. Null where it has no mapping, or one that is not known.
std::shared_ptr<const Grid> mapped_grid(Catalogue& catalogue, const RawArray& array, Names& dimensions);

}  // namespace ensign
