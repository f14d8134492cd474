#pragma once

#include <cstdint>

#include "model.hpp"
#include "sphere.hpp"

// Initial states. All are made in double precision on the CPU, so every build starts alike.
namespace swm {

/// The unstable jet of Galewsky, Scott and Polvani (2004), with the bump that sets it off. Variant 0 has
/// their bump; each other moves and resizes it.
State unstable_jet(const Sphere& sphere, std::uint64_t variant);

/// Williamson's test 2, a steady solid rotation, about the Earth's axis.
State williamson2(const Sphere& sphere);

/// A flow without divergence, with the height that keeps it so at first (nonlinear balance).
State balanced_state(const Sphere& sphere, const Map& vorticity);
State balanced_state(const Sphere& sphere, const Map& east_wind, const Map& north_wind);

/// Multiplies the depth at each grid point by 1 + amplitude u, with u uniform in [-1, 1).
void perturb_depth(const Sphere& sphere, State& state, std::uint64_t seed, double amplitude);

}  // namespace swm
