#pragma once

#include <optional>

#include "data/dataset.hpp"
#include "io/cf/catalogue.hpp"

// The levels and members of a variable.
namespace ensign {

/// Along these dimensions, flattened. Pressures are converted to hPa.
Levels read_levels(Catalogue& catalogue, const Names& dimensions);
/// For an array with no level dimension: the pressure or model level that a scalar gives it, if any.
Levels read_scalar_level(Catalogue& catalogue, const RawArray& array);

bool is_member_label(const std::string& name, const RawArray* array);
bool is_member_dimension(const Catalogue& catalogue, const std::string& dimension);
std::vector<int> read_members(const Catalogue& catalogue, const Names& dimensions);
std::optional<int> read_scalar_member(Catalogue& catalogue, const RawArray& array);

}  // namespace ensign
