#include "compute/share_tasks.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "compute/parallel.hpp"

namespace ensign {

void run_own_tasks(const Comm& comm, std::size_t count, const std::function<void(std::size_t)>& task,
                   Threading threading) {
  const auto first = static_cast<std::size_t>(comm.rank());
  const auto stride = static_cast<std::size_t>(comm.size());
  const std::size_t own_count = (count + stride - 1 - first) / stride;
  std::size_t failed = count;
  std::exception_ptr failure;
  std::mutex guard;
  const auto run = [&](std::size_t own) {
    try {
      task(first + own * stride);
    } catch (...) {
      const std::lock_guard lock(guard);
      failed = std::min(failed, first + own * stride);
      throw;
    }
  };
  try {
    if (threading == Threading::across_tasks) {
      parallel_for(own_count, run);
    } else {
      for (std::size_t own = 0; own < own_count; ++own) run(own);
    }
  } catch (...) {
    failure = std::current_exception();
  }
  for (const auto& [their_count, their_failed] : gather_values(comm, std::array{count, failed})) {
    if (their_count != count || their_failed < failed) throw StoppedByOtherRank();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ensign
