// Times the Mann-Whitney tests of 3 x 50 members from host memory, on the CPU and on the GPU, beside a bare
// copy of the same input. Prints one line of JSON.
#include <chrono>
#include <cstdio>
#include <exception>
#include <functional>
#include <string>

#include "cells/cell_plan.hpp"
#include "compute/cuda.cuh"
#include "compute/gpu.hpp"
#include "compute/parallel.hpp"
#include "core/error.hpp"
#include "core/random.hpp"
#include "stats/moments.hpp"

namespace {

using namespace ensign;

double median_seconds(const std::function<void()>& work) {
  work();
  std::vector<double> times;
  for (int repeat = 0; repeat < 9; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return quantile_of(times, 0.5);
}

/// Temperatures in kelvin: as floats, some are tied.
Tile<float> filled(CellCounter& counter, std::size_t members, std::size_t cells, double spread) {
  const Tile<float> tile = counter.tile<float>(cells);
  parallel_for(members, [&](std::size_t member) {
    Random random(member, "cells");
    for (float& value : tile.row(member)) value = static_cast<float>(280 + spread * random.normal());
  });
  return tile;
}

double copy_seconds(const Tile<float>& pinned, std::size_t members) {
  DeviceBuffer<float> copy(members * pinned.cells);
  const CudaStream stream;
  return median_seconds([&] {
    stream.copy(copy.data(), static_cast<const float*>(pinned.values), copy.size());
    stream.wait();
  });
}

}  // namespace

int main(int count, char** words) try {
  const std::size_t cells = count > 1 ? std::stoul(words[1]) : 1'000'000;
  const double spread = count > 2 ? std::stod(words[2]) : 1;
  if (gpu_count() == 0) {
    std::puts("{}");
    return 0;
  }
  const CellPlan plan = mann_whitney_plan({50, 50, 50});
  const auto cpu = cpu_cell_counter(plan);
  const auto gpu = cuda_cell_counter(plan);
  const Tile<float> plain = filled(*cpu, plan.members(), cells, spread);
  const Tile<float> pinned = filled(*gpu, plan.members(), cells, spread);
  const bool equal = cpu->count(plain) == gpu->count(pinned);
  std::printf(
      R"({"gpu": "%s", "threads": %d, "equal": %s, "cpu_seconds": %g, "gpu_seconds": %g, "copy_seconds": %g})"
      "\n",
      survey_gpus().gpus.front().name.c_str(), thread_count(), equal ? "true" : "false",
      median_seconds([&] { cpu->count(plain); }), median_seconds([&] { gpu->count(pinned); }),
      copy_seconds(pinned, plan.members()));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
