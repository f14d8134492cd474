#pragma once

#include <string>

namespace ensign {

/// What the environment says of how this process was started.
struct MpiLaunch {
  int processes = 1;
  int rank = 0;
  bool offers_mpi = false;
};

/// One process where ENSIGN_MPI is "off".
MpiLaunch find_launch();

/// Drops the launcher's variables, so that no program started from here takes itself for this rank.
void forget_launch();

/// Bytes that are equal for processes that may run on the same cores.
std::string allowed_cores();

}  // namespace ensign
