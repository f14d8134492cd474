#include <string_view>
#include "support/gpu_array.hpp"

GpuArray::GpuArray(std::string_view /*bytes*/) {}
