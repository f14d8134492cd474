#include <cuda_bf16.h>
#include <mma.h>

#include "compute/cuda.cuh"
#include "compute/gpu.hpp"
#include "speed/rates.hpp"

// Plain kernels, so that ensign needs no cuBLAS. Their rates serve to compare GPUs, and are not the peak.
namespace ensign {
namespace {

constexpr int size = 2048;
constexpr int side = 16;  // of a block of threads, and of a tensor core's tile
constexpr int reach = 4;  // a thread or warp holds reach x reach elements or tiles
constexpr int tile = side * reach;
constexpr int warp = 32;
constexpr int launches = 8;  // in a timing, so that waiting for the GPU is a small part of it

template <class Real>
__global__ void square_kernel(const Real* matrix, Real* square) {
  __shared__ Real left[tile][side + 1], right[side][tile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * tile + y;
  const int column = blockIdx.x * tile + x;
  Real sums[reach][reach] = {};
  for (int first = 0; first < size; first += side) {
    for (int i = 0; i < reach; ++i) {
      left[y + i * side][x] = matrix[(row + i * side) * size + first + x];
      right[y][x + i * side] = matrix[(first + y) * size + column + i * side];
    }
    __syncthreads();
    for (int k = 0; k < side; ++k) {
      for (int i = 0; i < reach; ++i) {
        for (int j = 0; j < reach; ++j) sums[i][j] += left[y + i * side][k] * right[k][x + j * side];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < reach; ++i) {
    for (int j = 0; j < reach; ++j) square[(row + i * side) * size + column + j * side] = sums[i][j];
  }
}

__global__ void tensor_square_kernel(const __nv_bfloat16* matrix, float* square) {
#if __CUDA_ARCH__ >= 800
  namespace wmma = nvcuda::wmma;
  wmma::fragment<wmma::matrix_a, side, side, side, __nv_bfloat16, wmma::row_major> left[reach];
  wmma::fragment<wmma::matrix_b, side, side, side, __nv_bfloat16, wmma::row_major> right[reach];
  wmma::fragment<wmma::accumulator, side, side, side, float> sums[reach * reach];
  const int row = blockIdx.y * tile;
  const int column = blockIdx.x * tile;
  for (auto& sum : sums) wmma::fill_fragment(sum, 0.0F);
  for (int k = 0; k < size; k += side) {
    for (int i = 0; i < reach; ++i) {
      wmma::load_matrix_sync(left[i], matrix + (row + i * side) * size + k, size);
      wmma::load_matrix_sync(right[i], matrix + k * size + column + i * side, size);
    }
#pragma unroll
    for (int at = 0; at < reach * reach; ++at)
      wmma::mma_sync(sums[at], left[at / reach], right[at % reach], sums[at]);
  }
#pragma unroll
  for (int at = 0; at < reach * reach; ++at) {
    float* corner = square + (row + at / reach * side) * size + column + at % reach * side;
    wmma::store_matrix_sync(corner, sums[at], size, wmma::mem_row_major);
  }
#endif
}

__global__ void triad_kernel(double* values, std::size_t length) {
  const std::size_t at = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  values[at] = values[length + at] + 3 * values[2 * length + at];
}

template <class Launch>
double seconds_per_launch(const Launch& launch) {
  const auto batch = [&] {
    for (int repeat = 0; repeat < launches; ++repeat) launch();
    check_launch();
    check_cuda(cudaDeviceSynchronize(), "finish a kernel");
  };
  return best_seconds_for(batch) / launches;
}

template <class Operand, class Real>
double gpu_matmul_rate(void (*kernel)(const Operand*, Real*), dim3 threads, const std::string& name) {
  const std::vector<Operand> values = probe_matrix<Operand>(size);
  const DeviceBuffer<Operand> matrix(values);
  DeviceBuffer<Real> square(values.size());
  const double seconds = seconds_per_launch(
      [&] { kernel<<<dim3(size / tile, size / tile), threads>>>(matrix.data(), square.data()); });
  require_square(values, square.download(), size, name);
  return 2e-9 * size * size * size / seconds;
}

double gpu_bandwidth() {
  constexpr std::size_t length = std::size_t{1} << 25U;
  constexpr int threads = 256;
  DeviceBuffer<double> arrays(3 * length);
  return 1e-9 * arrays.bytes() /
         seconds_per_launch([&] { triad_kernel<<<length / threads, threads>>>(arrays.data(), length); });
}

}  // namespace

std::vector<DeviceRate> gpu_rates(int device) {
  check_cuda(cudaSetDevice(device), "select a GPU");
  const std::string name = "GPU " + std::to_string(device);
  std::vector<DeviceRate> rates{
      {"matmul_fp64", gpu_matmul_rate(square_kernel<double>, dim3(side, side), name)},
      {"matmul_fp32", gpu_matmul_rate(square_kernel<float>, dim3(side, side), name)}};
  if (survey_gpus().gpus[device].compute_capability >= 80) {
    rates.push_back({"matmul_bf16", gpu_matmul_rate(tensor_square_kernel, warp, name)});
  }
  rates.push_back({"bandwidth", gpu_bandwidth()});
  return rates;
}

}  // namespace ensign
