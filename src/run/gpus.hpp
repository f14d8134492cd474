#pragma once

#include <string>
#include <vector>

namespace ensign {

struct Gpus {
  std::vector<std::string> names;  // of the devices that CUDA_VISIBLE_DEVICES leaves, in CUDA's order
  std::string driver;
  std::string absence;  // why there are none
};

/// Asks the driver, loaded at run time, so that ensign needs no CUDA to launch a model that does.
const Gpus& visible_gpus();

}  // namespace ensign
