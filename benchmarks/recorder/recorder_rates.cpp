#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>
// Times the recorder beside a plain sum of the same state: recorder_rates [cpu|gpu]. docs/performance.md has
// the figures.
#include "compute/instruction_set.hpp"
#include "states.hpp"

namespace {

template <class Work>
double least_milliseconds(const Work& work) {
  double least = HUGE_VAL;
  for (int repeat = 0; repeat < 5; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    work();
    least = std::min(
        least, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  return least;
}

template <class Real>
Real vectorised_sum(const std::vector<Real>& values) {
  return ensign::vectorised([&] {
    std::array<Real, 32> lanes{};
    for (std::size_t at = 0; at < values.size(); at += lanes.size()) {
#pragma omp simd
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] += values[at + lane];
    }
    return std::accumulate(lanes.begin(), lanes.end(), Real{0});
  });
}

template <class Real>
void print_cpu_rates(const char* type) {
  std::vector<Real> state(rates::state_bytes / sizeof(Real));
  ensign::Random random(2);
  for (Real& value : state) value = static_cast<Real>(random.symmetric());
  const ensign::FieldView field(state.data(), rates::cells, state.size() / rates::cells);
  for (const auto& grid : rates::grids()) {
    for (const bool is_last : {false, true}) {
      ensign::Recorder recorder("timed", grid.coordinates);
      std::size_t step = 0;
      [[maybe_unused]] volatile Real kept = 0;
      rates::print_row(fmt::format("CPU | {} | {} | levels {}", grid.name, type, is_last ? "last" : "first"),
                       least_milliseconds([&] { kept = vectorised_sum(state); }), least_milliseconds([&] {
                         recorder.add("t", is_last ? rates::levels_last(field) : field, ++step);
                       }));
    }
  }
}

}  // namespace

int main(int count, char** words) try {
  const std::string device = count > 1 ? words[1] : "cpu";
  fmt::print(
      "| device | grid | type | layout | plain sum | recorder | ratio |\n| --- | --- | --- | --- | --- | --- "
      "| --- |\n");
#ifdef ENSIGN_HAS_CUDA
  if (device == "gpu") rates::print_gpu_rates();
#endif
  if (device != "cpu") return 0;
  print_cpu_rates<float>("f32");
  print_cpu_rates<double>("f64");
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
