#include "compute/cuda.cuh"
#include "support/gpu_array.hpp"

GpuArray::GpuArray(std::string_view bytes) {
  if (bytes.empty()) return;
  const auto buffer =
      std::make_shared<ensign::DeviceBuffer<char>>(std::vector<char>(bytes.begin(), bytes.end()));
  memory_ = {buffer, buffer->data()};
}
