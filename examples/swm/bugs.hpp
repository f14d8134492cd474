#pragma once

#include <string>

#include "model.hpp"

namespace swm {

/// Spoils the physics in a small way, for a test to find. Rejects an unknown name.
void plant_bug(const std::string& name, const Sphere& sphere, Physics& physics);

}  // namespace swm
