#include <cuda_bf16.h>

#include <fmt/core.h>
#include <chrono>
#include <cub/device/device_reduce.cuh>

#include "compute/cuda.cuh"
#include "states.hpp"

namespace rates {
namespace {

using ensign::check_cuda;

template <class Element>
__global__ void fill(Element* values, std::size_t count, ensign::Random random) {
  const std::size_t at = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (at < count) values[at] = static_cast<Element>(random.symmetric_at(at));
}

/// The mean of 20 calls that are queued together, after one to warm up.
template <class Work>
double milliseconds(const ensign::CudaStream& stream, const Work& work) {
  constexpr int repeats = 20;
  work();
  stream.wait();
  const auto start = std::chrono::steady_clock::now();
  for (int repeat = 0; repeat < repeats; ++repeat) work();
  stream.wait();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() /
         repeats;
}

template <class Element>
void print_rates(const char* name, ensign::FieldView::Type type) {
  const ensign::CudaStream stream;
  ensign::DeviceBuffer<Element> state(state_bytes / sizeof(Element));
  fill<<<static_cast<unsigned>(state.size() / 256 + 1), 256, 0, stream.get()>>>(state.data(), state.size(),
                                                                                ensign::Random(2));
  ensign::DeviceBuffer<Element> sum(1);
  std::size_t bytes = 0;
  const auto plain_sum = [&](void* scratch) {
    check_cuda(cub::DeviceReduce::Sum(scratch, bytes, state.data(), sum.data(), state.size(), stream.get()),
               "sum");
  };
  plain_sum(nullptr);
  ensign::DeviceBuffer<char> scratch(bytes);

  ensign::FieldView field(state.data(), type, cells, state.size() / cells);
  field.on_gpu = true;
  field.stream = stream.get();
  for (const NamedGrid& grid : grids()) {
    for (const bool is_last : {false, true}) {
      ensign::Recorder recorder("timed", grid.coordinates);
      std::size_t step = 0;
      print_row(fmt::format("GPU | {} | {} | levels {}", grid.name, name, is_last ? "last" : "first"),
                milliseconds(stream, [&] { plain_sum(scratch.data()); }), milliseconds(stream, [&] {
                  recorder.add("t", is_last ? levels_last(field) : field, ++step);
                }));
    }
  }
}

}  // namespace

void print_gpu_rates() {
  print_rates<float>("f32", ensign::FieldView::Type::f32);
  print_rates<double>("f64", ensign::FieldView::Type::f64);
  print_rates<__nv_bfloat16>("bf16", ensign::FieldView::Type::bf16);
}

}  // namespace rates
