#include "mpi/session.hpp"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "core/packing.hpp"
#include "mpi/launcher.hpp"
#include "mpi/mpi_comm.hpp"
#include "system/host.hpp"

namespace ensign {
namespace {

enum Phase : char { working = 'w', ended = 'e' };

/// Nothing, unless all ranks are in the same phase.
std::optional<std::vector<std::string>> exchange_in(Phase phase, const Comm& world, std::string mine) {
  mine.push_back(phase);
  std::vector<std::string> all = world.all_gather(mine);
  for (std::string& bytes : all) {
    if (bytes.back() != phase) return {};
    bytes.pop_back();
  }
  return all;
}

}  // namespace

void RankSession::start(const std::vector<std::string>& arguments) {
  const MpiLaunch launch = find_launch();
  if (launch.processes == 1) return;
  const auto warn = [&](std::string_view cause) {
    if (launch.rank == 0) warning_ = fmt::format("{}, so each process does the whole job", cause);
  };
  if (!launch.offers_mpi) return warn("the launcher offers no MPI (try srun --mpi=pmix)");
  std::unique_ptr<Comm> world = start_mpi();
  if (!world) return warn("this ensign was built without MPI");
  forget_launch();
  if (world->size() == 1) return warn("the launcher belongs to another MPI than ensign was built with");
  std::error_code ignored;
  const auto jobs = world->all_gather(packed(arguments) + std::filesystem::current_path(ignored).string());
  if (std::ranges::count(jobs, jobs.front()) != std::ssize(jobs)) return;
  world_ = std::move(world);
  const auto hosts = world_->all_gather(host_name());
  const auto cores = world_->all_gather(host_name() + allowed_cores());
  rank_on_host_ = static_cast<int>(std::count(hosts.begin(), hosts.begin() + rank(), hosts[rank()]));
  sharing_cores_ = static_cast<int>(std::ranges::count(cores, cores[rank()]));
}

std::vector<std::string> RankSession::all_gather(const std::string& mine) const {
  auto all = exchange_in(working, *world_, mine);
  if (!all) throw StoppedByOtherRank();
  return *std::move(all);
}

void RankSession::run(bool shared, const std::function<void(const Comm&)>& job) const {
  if (shared) {
    if (std::getenv("OMP_NUM_THREADS") == nullptr) {
      omp_set_num_threads(std::max(1, omp_get_max_threads() / sharing_cores_));
    }
    job(*this);
  } else if (is_root()) {
    job(Comm());
  }
  all_gather({});
}

RankSession::Ending RankSession::agree(Ending mine) const {
  if (!is_root() && !mine.error.empty()) mine.error += fmt::format(" (Rank {} on {}.)", rank(), host_name());
  std::optional<std::vector<std::string>> all;
  while (!all) all = exchange_in(ended, *world_, packed(mine));
  for (const std::string& bytes : *all) {
    if (auto ending = unpacked<Ending>(bytes); !ending.error.empty()) return ending;
  }
  return {
      unpacked<Ending>(all->front()).status,
      mine.stopped ? "The ranks found different work to do. Check that every node sees the same files." : ""};
}

}  // namespace ensign
