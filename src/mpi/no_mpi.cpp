#include <memory>

#include "mpi/mpi_comm.hpp"

namespace ensign {

std::unique_ptr<Comm> start_mpi() {
  return nullptr;
}

}  // namespace ensign
