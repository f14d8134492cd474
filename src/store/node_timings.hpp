#pragma once

#include <filesystem>
#include <vector>

#include "speed/scaling.hpp"

namespace ensign {

/// A CSV of node counts and run times. Rejects fewer than 3 different counts.
std::vector<NodeTiming> read_node_timings(const std::filesystem::path& file);

}  // namespace ensign
