#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "compute/packing.hpp"

// Work shared among the processes of mpirun or srun. Every rank runs the same job, and makes the same calls
// to `share_tasks` and `gather_from_ranks`, from its main thread. Any rank may throw at any point: the others
// then stop at their next such call. Without a RankSession there is one rank, and all of this is local.
namespace ensign {

int rank_index();
int rank_count();
/// Only the root writes files and shows progress.
inline bool is_root_rank() {
  return rank_index() == 0;
}
/// This rank's place among those on its host.
int rank_on_host();

enum class Threading {
  across_tasks,  // a rank's tasks go through parallel_for
  within_tasks   // they run one after another, and may use threads themselves
};

/// Runs each task on one rank, and gives every rank all the results, in the tasks' order. The failure of the
/// lowest task is the one reported, as with one process.
std::vector<Bytes> share_tasks(std::size_t count, const std::function<Bytes(std::size_t)>& task,
                               Threading threading = Threading::across_tasks);

/// What each rank passed, by rank.
std::vector<Bytes> gather_from_ranks(const Bytes& mine);

/// Unwinds a rank's job because another's has ended. Only the owner of the RankSession should catch it.
class StoppedByOtherRank : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "another rank stopped"; }
};

/// The life of MPI in a program. It starts MPI only where a launcher started several processes.
class RankSession {
 public:
  /// Ranks whose arguments or working directories differ have jobs of their own, and share nothing.
  explicit RankSession(const std::vector<std::string>& arguments);
  RankSession(const RankSession&) = delete;
  RankSession& operator=(const RankSession&) = delete;
  /// Waits for all ranks, since a launcher kills the rest as soon as one exits with a failure.
  ~RankSession();

  /// Why several processes will each do the whole job, or nothing.
  [[nodiscard]] const std::string& warning() const { return warning_; }

  /// Runs `job` on every rank if it is `shared`, and otherwise on the root, as if there were no other.
  /// Returns once it has succeeded everywhere.
  void run(bool shared, const std::function<void()>& job) const;

  struct Ending {
    int status = 0;
    std::string error;
    bool stopped = false;  // by another rank
  };
  /// Every rank calls this once, last. All get the first rank's error, or if there is none, the root's
  /// status.
  [[nodiscard]] static Ending agree(const Ending& mine);

 private:
  std::string warning_;
  int sharing_cores_ = 1;
};

}  // namespace ensign
