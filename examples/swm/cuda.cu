#include <cuda_bf16.h>
#include <mma.h>

#include "compute/cuda.cuh"
#include "device_diagnostics.hpp"
#include "equations.hpp"

namespace swm {

constexpr int tile = 16;  // no product has more rows
constexpr int warp = 32;
constexpr int block_threads = 256;

template <class Kernel>
__global__ void for_each_kernel(int rows, int columns, Kernel kernel) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < rows * columns) kernel(index / columns, index % columns);
}

template <class Real>
__device__ Real& element(Real* array, const Product::Matrix& matrix, int row, int column) {
  return array[matrix.start + row * matrix.row_step + column * matrix.column_step];
}

/// A thread for each element of a tile of the result.
template <class Real>
__global__ void multiply_kernel(const Product* batch, const Real* operand, const Real* table, Real* result) {
  const Product product = batch[blockIdx.y];
  const int row = threadIdx.y;
  const int column = blockIdx.x * tile + threadIdx.x;
  if (row >= product.rows || column >= product.columns) return;
  Real sum = 0;
  for (int term = 0; term < product.depth; ++term) {
    sum += element(operand, product.operand, row, term) * element(table, product.table, term, column);
  }
  element(result, product.result, row, column) = sum;
}

/// A warp for each tile of the result. The operands are rounded already, so they convert exactly.
__global__ void tensor_core_kernel(const Product* batch, const float* operand, const float* table,
                                   float* result) {
#if __CUDA_ARCH__ >= 800
  namespace wmma = nvcuda::wmma;
  __shared__ alignas(32) __nv_bfloat16 left[tile * tile], right[tile * tile];
  __shared__ alignas(32) float sums[tile * tile];
  const Product product = batch[blockIdx.y];
  const int first_column = blockIdx.x * tile;
  if (first_column >= product.columns) return;
  const int j = threadIdx.x % tile;
  const bool in_columns = first_column + j < product.columns;

  wmma::fragment<wmma::matrix_a, tile, tile, tile, __nv_bfloat16, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, tile, tile, tile, __nv_bfloat16, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, tile, tile, tile, float> sum;
  wmma::fill_fragment(sum, 0.0F);
  for (int term = 0; term < product.depth; term += tile) {
#pragma unroll
    for (int pair = 0; pair < tile; pair += warp / tile) {
      const int i = pair + threadIdx.x / tile;
      const bool in_left = i < product.rows && term + j < product.depth;
      const bool in_right = in_columns && term + i < product.depth;
      left[i * tile + j] = in_left ? element(operand, product.operand, i, term + j) : 0.0F;
      right[i * tile + j] = in_right ? element(table, product.table, term + i, first_column + j) : 0.0F;
    }
    __syncwarp();
    wmma::load_matrix_sync(a, left, tile);
    wmma::load_matrix_sync(b, right, tile);
    wmma::mma_sync(sum, a, b, sum);
    __syncwarp();
  }
  wmma::store_matrix_sync(sums, sum, tile, wmma::mem_row_major);
  __syncwarp();
  for (int i = threadIdx.x / tile; in_columns && i < product.rows; i += warp / tile) {
    element(result, product.result, i, first_column + j) = sums[i * tile + j];
  }
#else
  __trap();
#endif
}

/// The counterpart of Cpu.
struct Cuda {
  template <class Value>
  using Array = ensign::DeviceBuffer<Value>;

  template <class Value>
  static std::vector<Value> download(const Array<Value>& array) {
    return array.download();
  }

  template <class Kernel>
  static void for_each(int rows, int columns, const Kernel& kernel) {
    const int blocks = (rows * columns + block_threads - 1) / block_threads;
    for_each_kernel<<<blocks, block_threads>>>(rows, columns, kernel);
    ensign::check_launch();
  }

  template <class Precision, class Real>
  static void multiply(const Array<Product>& batch, int most_columns, const Real* operand, const Real* table,
                       Real* result) {
    const dim3 blocks((most_columns + tile - 1) / tile, batch.size());
    if constexpr (Precision::bf16_operands) {
      tensor_core_kernel<<<blocks, warp>>>(batch.data(), operand, table, result);
    } else {
      multiply_kernel<<<blocks, dim3(tile, tile)>>>(batch.data(), operand, table, result);
    }
    ensign::check_launch();
  }
};

static_assert(2 * ShallowWater<Cuda, Fp64>::flux_fields <= tile);

void record_on_gpu(const Sphere& sphere, const State& state, bool doubles, std::size_t step,
                   ensign::Recorder& recorder) {
  (doubles ? record_on<Cuda, double> : record_on<Cuda, float>)(sphere, state, true, step, recorder);
}

std::unique_ptr<Model> cuda_model(const Sphere& sphere, const Physics& physics, Arithmetic arithmetic,
                                  const Rounding& rounding) {
  return make_model<Cuda>(sphere, physics, arithmetic, rounding);
}

}  // namespace swm
