#pragma once

#include <string_view>

#include "data/regrid.hpp"

namespace ensign {

enum class Sampling { nearest, bilinear };

Sampling parse_sampling(std::string_view name);

/// Reads a grid at stations. On a mesh, `bilinear` is linear within a triangle of cells; beyond the outermost
/// centres it falls back on the nearest. A grid of stations is matched by identifier, or else by position.
Regridder sampler_for(const Grid& source, const Grid& stations, Sampling sampling);

}  // namespace ensign
