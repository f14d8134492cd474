// Times the ensemble scores of a field at 0.25 degrees, from host memory, on the CPU and the GPU.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "compute/gpu.hpp"
#include "compute/parallel.hpp"
#include "core/random.hpp"
#include "ensign/threads.hpp"
#include "scoring/kernels/ensemble_gpu.hpp"

namespace {

using namespace ensign;

constexpr std::size_t cell_count = std::size_t{721} * 1440;

double median_milliseconds(const EnsembleScorer& scorer, std::span<const LevelView> fields,
                           std::vector<EnsembleCell>& cells) {
  std::vector<double> times;
  for (int repeat = 0; repeat < 5; ++repeat) {
    const auto began = std::chrono::steady_clock::now();
    scorer(fields.subspan(1), fields.front(), cells);
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - began).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// Returns whether the two agree in every bit.
bool print_row(std::span<const LevelView> fields, int threads) {
  set_threads(threads);
  std::vector<EnsembleCell> on_cpu(cell_count);
  fmt::print("| {} | {} | {:.3g} |", fields.size() - 1, threads,
             median_milliseconds(score_ensemble_cpu, fields, on_cpu));
  std::vector<EnsembleCell> on_gpu = on_cpu;
  if (gpu_count() > 0) {
    std::ranges::fill(on_gpu, EnsembleCell{});
    fmt::print(" {:.3g}", median_milliseconds(gpu_ensemble_scorer(), fields, on_gpu));
  }
  fmt::print(" |\n");
  return std::ranges::equal(std::as_bytes(std::span(on_cpu)), std::as_bytes(std::span(on_gpu)));
}

}  // namespace

int main() {
  std::vector<std::vector<float>> values(201, std::vector<float>(cell_count));
  parallel_for(values.size(), [&](std::size_t field) {
    Random random(field);
    for (float& value : values[field]) value = static_cast<float>(280 + random.symmetric());
  });
  std::vector<LevelView> fields(values.size());
  std::ranges::transform(values, fields.begin(),
                         [](const auto& field) { return LevelView(std::span(field)); });

  const int cores = thread_count();
  bool agree = true;
  fmt::print("| members | threads | CPU (ms) | GPU (ms) |\n| --- | --- | --- | --- |\n");
  for (const std::size_t members : {10, 50, 200}) {
    for (int threads = 1; threads <= cores; threads *= 4) {
      agree = print_row(std::span(fields).first(members + 1), threads) && agree;
    }
  }
  if (!agree) fmt::print(stderr, "The GPU's scores differ from the CPU's.\n");
  return agree ? 0 : 1;
}
