#include "compute/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "ensign/threads.hpp"
#include "support/catch.hpp"

using namespace ensign;

TEST_CASE("a parallel loop, nested or not, visits each index once") {
  set_threads(GENERATE(1, 2, 5));
  std::vector<std::atomic<int>> visits(600);
  parallel_for(30, [&](std::size_t outer) {
    parallel_for(20, [&](std::size_t inner) { ++visits[outer * 20 + inner]; });
  });
  set_threads(0);
  CHECK(std::count(visits.begin(), visits.end(), 1) == 600);
}

TEST_CASE("a parallel loop rethrows the lowest index's error, even if it came last") {
  set_threads(3);
  std::atomic<bool> later_failed = false;
  const auto task = [&](std::size_t index) {
    if (index == 0) return;
    for (int waits = 0; index == 1 && !later_failed && waits < 2000; ++waits) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    later_failed = later_failed || index > 1;
    throw std::runtime_error(std::to_string(index));
  };
  CHECK_THROWS_WITH(parallel_for(50, task), "1");
  set_threads(0);
  CHECK(later_failed);
}
