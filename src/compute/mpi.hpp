#pragma once

#include <span>
#include <string>
#include <vector>

// The few MPI calls that ensign makes. Jobs use ranks.hpp, which adds the handling of errors.
namespace ensign::mpi {

/// If not, nothing else here may be called.
bool is_built_in();

struct Place {
  int rank = 0;
  int count = 1;
};
Place start();
void stop();

/// What each rank passed, by rank. It sleeps while it waits for the others, where MPI would spin.
std::vector<std::string> all_gather(const std::string& mine);

void all_sum(std::span<double> values);
void send(std::span<const double> values, int to);
void receive(std::span<double> values, int from);

}  // namespace ensign::mpi
