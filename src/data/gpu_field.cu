#include <algorithm>

#include "compute/cuda.cuh"
#include "data/perturbation.hpp"

namespace ensign {
namespace {

constexpr unsigned field_threads = 256;

unsigned blocks_for(std::size_t cells) {
  return static_cast<unsigned>((cells + field_threads - 1) / field_threads);
}

template <class Element>
__global__ void widen_level(const Element* data, FieldView field, std::size_t level, double* values) {
  const std::uint32_t cell = blockIdx.x * field_threads + threadIdx.x;
  if (cell < field.cells) values[cell] = widened(data[offset_in(field, cell, level)]);
}

__global__ void perturb_columns(FieldPerturbation perturbation) {
  const std::uint32_t cell = blockIdx.x * field_threads + threadIdx.x;
  for (std::size_t level = 0; cell < perturbation.field.cells && level < perturbation.field.levels; ++level)
    perturbation.apply(cell, level);
}

}  // namespace

void read_gpu_level(const FieldView& field, std::size_t level, std::span<double> values) {
  const DeviceOf device(field.data);
  const auto stream = static_cast<cudaStream_t>(field.stream);
  const StreamBuffer<double> wide(values.size(), stream);
  with_elements(field, [&](const auto* data) {
    widen_level<<<blocks_for(field.cells), field_threads, 0, stream>>>(data, field, level, wide.data());
  });
  check_launch();
  check_cuda(cudaMemcpyAsync(values.data(), wide.data(), values.size_bytes(), cudaMemcpyDeviceToHost, stream),
             "copy from the GPU");
  check_cuda(cudaStreamSynchronize(stream), "copy from the GPU");
}

void perturb_on_gpu(FieldPerturbation perturbation) {
  const FieldView& field = perturbation.field;
  const DeviceOf device(field.data);
  const auto stream = static_cast<cudaStream_t>(field.stream);
  const StreamBuffer<std::int64_t> index(perturbation.index != nullptr ? field.cells : 1, stream);
  if (perturbation.index != nullptr) {
    check_cuda(cudaMemcpyAsync(index.data(), perturbation.index, field.cells * sizeof(std::int64_t),
                               cudaMemcpyHostToDevice, stream),
               "copy to the GPU");
    perturbation.index = index.data();
  }
  perturb_columns<<<blocks_for(field.cells), field_threads, 0, stream>>>(perturbation);
  check_launch();
}

}  // namespace ensign
