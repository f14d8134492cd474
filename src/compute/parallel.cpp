#include "compute/parallel.hpp"

#include <omp.h>

#include <atomic>
#include <exception>
#include <mutex>

#include "ensign/threads.hpp"

namespace ensign {
namespace {

std::atomic<int> chosen_threads = 0;

}  // namespace

void set_threads(int count) {
  chosen_threads = count;
}

int thread_count() {
  return chosen_threads > 0 ? chosen_threads.load() : omp_get_max_threads();
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count < 2 || thread_count() == 1 || omp_in_parallel() != 0) {
    for (std::size_t index = 0; index < count; ++index) task(index);
    return;
  }
  std::atomic<std::size_t> first_failed = count;
  std::exception_ptr failure;
  std::mutex guard;
#pragma omp parallel for schedule(dynamic) num_threads(thread_count())
  for (std::size_t index = 0; index < count; ++index) {
    if (index > first_failed) continue;
    try {
      task(index);
    } catch (...) {
      const std::lock_guard lock(guard);
      if (index < first_failed) {
        first_failed = index;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ensign
