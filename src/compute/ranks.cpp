#include "compute/ranks.hpp"

#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <optional>
#include <utility>

#include "compute/host.hpp"
#include "compute/launcher.hpp"
#include "compute/mpi.hpp"
#include "compute/parallel.hpp"

namespace ensign {
namespace {

struct World {
  int rank = 0;
  int count = 1;
  int rank_on_host = 0;
};
World world;

/// Every exchange says whether its sender is still at work. So a rank that has failed can answer whatever
/// exchange the others have reached, and none waits for ever.
enum Phase : char { working = 'w', ended = 'e' };

/// Nothing, unless all ranks are in the same phase.
std::optional<std::vector<Bytes>> exchange(Phase phase, Bytes mine) {
  mine.push_back(phase);
  std::vector<Bytes> all = mpi::all_gather(mine);
  for (Bytes& bytes : all) {
    if (bytes.back() != phase) return {};
    bytes.pop_back();
  }
  return all;
}

struct Share {
  std::vector<Bytes> results;
  std::size_t failed_task = 0;  // the count of all tasks, if none failed
  std::exception_ptr failure;
};

Share run_own_tasks(std::size_t count, const std::function<Bytes(std::size_t)>& task, Threading threading) {
  const auto first = static_cast<std::size_t>(world.rank);
  const auto stride = static_cast<std::size_t>(world.count);
  Share share{std::vector<Bytes>((count + stride - 1 - first) / stride), count};
  std::mutex guard;
  const auto run = [&](std::size_t own) {
    try {
      share.results[own] = task(first + own * stride);
    } catch (...) {
      const std::lock_guard lock(guard);
      share.failed_task = std::min(share.failed_task, first + own * stride);
      throw;
    }
  };
  try {
    if (threading == Threading::across_tasks) {
      parallel_for(share.results.size(), run);
    } else {
      for (std::size_t own = 0; own < share.results.size(); ++own) run(own);
    }
  } catch (...) {
    share.failure = std::current_exception();
  }
  return share;
}

/// Returns only if no rank's task failed.
void stop_at_lowest_failure(std::size_t count, const Share& mine) {
  std::size_t lowest = count;
  for (std::string_view bytes : gather_from_ranks(packed(count, mine.failed_task))) {
    if (unpack<std::size_t>(bytes) != count) throw StoppedByOtherRank();
    lowest = std::min(lowest, unpack<std::size_t>(bytes));
  }
  if (mine.failure && mine.failed_task == lowest) std::rethrow_exception(mine.failure);
  if (lowest < count) throw StoppedByOtherRank();
}

bool all_alike(const std::vector<Bytes>& all) {
  return std::ranges::count(all, all.front()) == std::ssize(all);
}

void leave_world() {
  mpi::all_gather({});
  mpi::stop();
  world = {};
}

}  // namespace

int rank_index() {
  return world.rank;
}

int rank_count() {
  return world.count;
}

int rank_on_host() {
  return world.rank_on_host;
}

std::vector<Bytes> gather_from_ranks(const Bytes& mine) {
  if (world.count == 1) return {mine};
  auto all = exchange(working, mine);
  if (!all) throw StoppedByOtherRank();
  return *std::move(all);
}

std::vector<Bytes> share_tasks(std::size_t count, const std::function<Bytes(std::size_t)>& task,
                               Threading threading) {
  Share mine = run_own_tasks(count, task, threading);
  stop_at_lowest_failure(count, mine);
  if (world.count == 1) return std::move(mine.results);

  std::vector<Bytes> shares = gather_from_ranks(packed(std::exchange(mine.results, {})));
  std::vector<Bytes> results(count);
  for (std::size_t rank = 0; rank < shares.size(); ++rank) {
    std::string_view bytes = shares[rank];
    auto own = unpack<std::vector<Bytes>>(bytes);
    for (std::size_t at = 0; at < own.size(); ++at) results[rank + at * shares.size()] = std::move(own[at]);
    Bytes().swap(shares[rank]);
  }
  return results;
}

RankSession::RankSession(const std::vector<std::string>& arguments) {
  const MpiLaunch launch = find_launch();
  if (launch.processes == 1) return;
  const auto warn = [&](std::string_view cause) {
    if (launch.rank == 0) warning_ = fmt::format("{}, so each process does the whole job", cause);
  };
  if (!mpi::is_built_in() || !launch.offers_mpi) {
    warn(mpi::is_built_in() ? "the launcher offers no MPI (try srun --mpi=pmix)"
                            : "this ensign was built without MPI");
    return;
  }
  const mpi::Place place = mpi::start();
  forget_launch();
  if (place.count == 1) warn("the launcher belongs to another MPI than ensign was built with");
  std::error_code ignored;
  if (!all_alike(mpi::all_gather(packed(arguments, std::filesystem::current_path(ignored).string()))) ||
      place.count == 1) {
    leave_world();
    return;
  }
  const std::vector<Bytes> hosts = mpi::all_gather(host_name());
  const std::vector<Bytes> cores = mpi::all_gather(host_name() + allowed_cores());
  world = {place.rank, place.count,
           static_cast<int>(std::count(hosts.begin(), hosts.begin() + place.rank, hosts[place.rank]))};
  sharing_cores_ = static_cast<int>(std::ranges::count(cores, cores[place.rank]));
}

RankSession::~RankSession() {
  if (world.count > 1) leave_world();
}

void RankSession::run(bool shared, const std::function<void()>& job) const {
  if (shared) {
    if (std::getenv("OMP_NUM_THREADS") == nullptr) {
      omp_set_num_threads(std::max(1, omp_get_max_threads() / sharing_cores_));
    }
    job();
  } else if (is_root_rank()) {
    struct Alone {
      World whole = std::exchange(world, {});
      ~Alone() { world = whole; }
    } alone;
    job();
  }
  gather_from_ranks({});
}

RankSession::Ending RankSession::agree(const Ending& mine) {
  if (world.count == 1) return mine;
  std::optional<std::vector<Bytes>> all;
  while (!all) all = exchange(ended, packed(mine.status, mine.error, host_name()));

  std::string_view root = all->front();
  Ending ending{unpack<int>(root)};
  for (std::size_t rank = 0; rank < all->size() && ending.error.empty(); ++rank) {
    std::string_view bytes = (*all)[rank];
    const int status = unpack<int>(bytes);
    const auto error = unpack<std::string>(bytes);
    if (error.empty()) continue;
    ending = {status, rank == 0
                          ? error
                          : fmt::format("{} (Rank {} on {}.)", error, rank, unpack<std::string>(bytes))};
  }
  if (ending.error.empty() && mine.stopped) {
    ending.error = "The ranks found different work to do. Check that every node sees the same files.";
  }
  return ending;
}

}  // namespace ensign
