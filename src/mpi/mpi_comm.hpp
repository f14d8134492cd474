#pragma once

#include <memory>

#include "compute/comm.hpp"

namespace ensign {

/// Starts MPI, and returns its world, which stops MPI when it is destroyed. Null in a build without MPI.
/// Its `all_gather` knows nothing of failed ranks: RankSession adds that.
std::unique_ptr<Comm> start_mpi();

}  // namespace ensign
