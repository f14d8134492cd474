#pragma once

#include <string>
#include <vector>

#include "compute/comm.hpp"
#include "speed/readings.hpp"

namespace ensign {

/// Times messages from this rank to the next, round a ring, and on the root an allreduce. Every rank must
/// call it. `hosts` is by rank.
std::vector<Reading> measure_links(const Comm& comm, const std::vector<std::string>& hosts);

}  // namespace ensign
