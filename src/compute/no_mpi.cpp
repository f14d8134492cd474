#include <stdexcept>

#include "compute/mpi.hpp"

namespace ensign::mpi {
namespace {

[[noreturn]] void absent() {
  throw std::logic_error("MPI was called in a build without it");
}

}  // namespace

bool is_built_in() {
  return false;
}

Place start() {
  absent();
}
void stop() {
  absent();
}
std::vector<std::string> all_gather(const std::string& /*mine*/) {
  absent();
}
void all_sum(std::span<double> /*values*/) {
  absent();
}
void send(std::span<const double> /*values*/, int /*to*/) {
  absent();
}
void receive(std::span<double> /*values*/, int /*from*/) {
  absent();
}

}  // namespace ensign::mpi
