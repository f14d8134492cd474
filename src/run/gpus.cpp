#include "run/gpus.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <fstream>

namespace ensign {
namespace {

/// Calls a function of the driver API, all of which return 0 for success.
template <class... Arguments>
int call_driver(void* library, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  return function != nullptr ? function(arguments...) : -1;
}

std::string driver_version(void* library) {
  int cuda = 0;
  call_driver(library, "cuDriverGetVersion", &cuda);
  std::string module;
  std::ifstream("/sys/module/nvidia/version") >> module;
  return fmt::format("{}CUDA {}.{}", module.empty() ? "" : module + ", ", cuda / 1000, cuda % 1000 / 10);
}

Gpus find_gpus() {
  void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return {.absence = "there is no NVIDIA driver here"};
  int count = 0;
  const int status = call_driver(library, "cuInit", 0U);
  if (status != 0 || call_driver(library, "cuDeviceGetCount", &count) != 0 || count == 0) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    constexpr int no_device = 100;  // CUDA_ERROR_NO_DEVICE
    if (status != 0 && status != no_device)
      return {.absence =
                  fmt::format("the NVIDIA driver does not start (CUDA status {}; see nvidia-smi)", status)};
    return {.absence = visible != nullptr ? fmt::format("CUDA_VISIBLE_DEVICES='{}' leaves none", visible)
                                          : fmt::format("the driver finds none (CUDA status {})", status)};
  }
  Gpus gpus{.driver = driver_version(library)};
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    std::array<char, 256> name{};
    call_driver(library, "cuDeviceGet", &device, ordinal);
    call_driver(library, "cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device);
    gpus.names.emplace_back(name.data());
  }
  return gpus;
}

}  // namespace

const Gpus& visible_gpus() {
  static const Gpus gpus = find_gpus();
  return gpus;
}

}  // namespace ensign
