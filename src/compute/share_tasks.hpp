#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "compute/comm.hpp"
#include "core/packing.hpp"

namespace ensign {

enum class Threading {
  across_tasks,  // a rank's tasks go through parallel_for
  within_tasks   // they run one after another, and may use threads themselves
};

/// Runs the tasks that fall to this rank. Returns only if no rank's failed; the failure of the lowest task is
/// the one reported, as with one process.
void run_own_tasks(const Comm& comm, std::size_t count, const std::function<void(std::size_t)>& task,
                   Threading threading);

/// What each rank passed, by rank.
template <class Value>
std::vector<Value> gather_values(const Comm& comm, const Value& mine) {
  std::vector<Value> all;
  for (std::string& bytes : comm.all_gather(packed(mine))) all.push_back(unpacked<Value>(std::move(bytes)));
  return all;
}

/// Runs each task on one rank, and gives every rank all the results, in the tasks' order.
template <class Task>
auto share_tasks(const Comm& comm, std::size_t count, const Task& task,
                 Threading threading = Threading::across_tasks) {
  const auto ranks = static_cast<std::size_t>(comm.size());
  std::vector<decltype(task(count))> results((count + ranks - 1) / ranks);
  run_own_tasks(
      comm, count, [&](std::size_t index) { results[index / ranks] = task(index); }, threading);
  if (ranks == 1) return results;
  auto shares = gather_values(comm, std::exchange(results, {}));
  for (std::size_t index = 0; index < count; ++index)
    results.push_back(std::move(shares[index % ranks][index / ranks]));
  return results;
}

}  // namespace ensign
