#include "compute/instruction_set.hpp"
#include "compute/parallel.hpp"
#include "speed/rates.hpp"

namespace ensign {
namespace {

constexpr std::size_t cpu_matrix_size = 192;  // stays in a core's own cache

template <class Real>
void square_matrix(const Real* matrix, Real* square) {
  constexpr std::size_t size = cpu_matrix_size;
  constexpr std::size_t rows = 4;
  constexpr std::size_t lanes = 64 / sizeof(Real);
  for (std::size_t row = 0; row < size; row += rows) {
    for (std::size_t column = 0; column < size; column += lanes) {
      Real sums[rows][lanes] = {};
      for (std::size_t k = 0; k < size; ++k) {
        for (std::size_t i = 0; i < rows; ++i) {
#pragma omp simd
          for (std::size_t j = 0; j < lanes; ++j)
            sums[i][j] += matrix[(row + i) * size + k] * matrix[k * size + column + j];
        }
      }
      for (std::size_t i = 0; i < rows; ++i) std::copy_n(sums[i], lanes, square + (row + i) * size + column);
    }
  }
}

template <class Real>
double cpu_matmul_rate() {
  constexpr std::size_t size = cpu_matrix_size;
  constexpr std::size_t products = 16;
  const auto threads = static_cast<std::size_t>(thread_count());
  const std::vector<Real> matrix = probe_matrix<Real>(size);
  std::vector<std::vector<Real>> squares(threads, std::vector<Real>(size * size));
  const double seconds = best_seconds_for([&] {
    parallel_for(threads, [&](std::size_t thread) {
      for (std::size_t product = 0; product < products; ++product) {
        vectorised([&] { square_matrix(matrix.data(), squares[thread].data()); });
      }
    });
  });
  for (const std::vector<Real>& square : squares) require_square(matrix, square, size, "CPU");
  return 2e-9 * static_cast<double>(threads * products * size * size * size) / seconds;
}

/// STREAM's triad, on arrays far larger than the caches of the cores in use.
double cpu_bandwidth() {
  const auto threads = static_cast<std::size_t>(thread_count());
  const std::size_t length = std::clamp<std::size_t>(threads, 8, 64) * (1U << 20U) / threads;
  std::vector<std::vector<double>> arrays(threads);
  const double seconds = best_seconds_for([&] {
    parallel_for(threads, [&](std::size_t thread) {
      arrays[thread].resize(3 * length, 1.0);
      double* values = arrays[thread].data();
      vectorised([=] {
#pragma omp simd
        for (std::size_t at = 0; at < length; ++at)
          values[at] = values[length + at] + 3 * values[2 * length + at];
      });
    });
  });
  return 1e-9 * static_cast<double>(threads * 3 * length * sizeof(double)) / seconds;
}

}  // namespace

std::vector<DeviceRate> cpu_rates() {
  return {{"matmul_fp64", cpu_matmul_rate<double>()},
          {"matmul_fp32", cpu_matmul_rate<float>()},
          {"bandwidth", cpu_bandwidth()}};
}

}  // namespace ensign
