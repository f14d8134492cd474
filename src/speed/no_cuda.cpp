#include <stdexcept>

#include "speed/rates.hpp"

namespace ensign {

std::vector<DeviceRate> gpu_rates(int /*device*/) {
  throw std::logic_error("a build without CUDA has no GPU to measure");
}

}  // namespace ensign
