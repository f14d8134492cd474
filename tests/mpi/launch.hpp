#pragma once

#include <fmt/core.h>

#include <string>

#include "support/catch.hpp"
#include "support/scratch.hpp"

/// The start of a shell command that runs a program on ranks of this host, over shared memory. A hang ends
/// as status 124.
inline std::string on_ranks(int count) {
  return fmt::format(
      "timeout 60 mpirun --allow-run-as-root --oversubscribe --bind-to none -q --mca pml ob1 --mca btl "
      "self,vader -n {} ",
      count);
}

inline bool has_open_mpi() {
  return ENSIGN_HAS_MPI && Scratch().shell("mpirun --version | grep -q 'Open MPI'").status == 0;
}

#define NEEDS_MPI() SKIP_UNLESS(has_open_mpi(), "needs a build with MPI, and Open MPI's mpirun")
