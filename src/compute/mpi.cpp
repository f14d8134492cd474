#include "compute/mpi.hpp"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <thread>

namespace ensign::mpi {
namespace {

Place place;

void sleep_until_done(MPI_Request request) {
  using namespace std::chrono_literals;
  const auto began = std::chrono::steady_clock::now();
  for (int done = 0; MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    const auto waited = std::chrono::steady_clock::now() - began;
    if (waited > 200us) std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 50, 10ms));
  }
}

}  // namespace

bool is_built_in() {
  return true;
}

Place start() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &place.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &place.count);
  return place;
}

void stop() {
  MPI_Finalize();
}

std::vector<std::string> all_gather(const std::string& mine) {
  const std::uint64_t size = mine.size();
  std::vector<std::uint64_t> sizes(place.count);
  MPI_Request request{};
  MPI_Iallgather(&size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD, &request);
  sleep_until_done(request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  // In rounds, since MPI counts in int.
  const std::uint64_t piece = (std::uint64_t{16} << 20U) / place.count;
  std::vector<std::string> all(place.count);
  for (int rank = 0; rank < place.count; ++rank) all[rank].reserve(sizes[rank]);
  for (std::uint64_t sent = 0; sent < std::ranges::max(sizes); sent += piece) {
    std::vector<int> counts;
    std::vector<int> offsets{0};
    for (const std::uint64_t whole : sizes) {
      counts.push_back(static_cast<int>(std::min(piece, whole - std::min(whole, sent))));
      offsets.push_back(offsets.back() + counts.back());
    }
    std::string round(offsets.back(), '\0');
    MPI_Allgatherv(mine.data() + std::min(size, sent), counts[place.rank], MPI_BYTE, round.data(),
                   counts.data(), offsets.data(), MPI_BYTE, MPI_COMM_WORLD);
    for (int rank = 0; rank < place.count; ++rank) all[rank].append(round, offsets[rank], counts[rank]);
  }
  return all;
}

void all_sum(std::span<double> values) {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                MPI_COMM_WORLD);
}

void send(std::span<const double> values, int to) {
  MPI_Send(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, to, 0, MPI_COMM_WORLD);
}

void receive(std::span<double> values, int from) {
  MPI_Recv(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, from, 0, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
}

}  // namespace ensign::mpi
