#pragma once

#include <filesystem>
#include <string>

#include "ensign/report.hpp"

namespace ensign {

/// docs/probe.md explains each setting.
struct ProbeOptions {
  std::string device = "auto";  // the CPU and any GPU; or "cpu" or "cuda"
  std::filesystem::path baseline;
  std::filesystem::path save;
  double max_slowdown = 1.5;
  double max_link_slowdown = 2;
};

/// Measures each rank's devices and links, and fails if one is slower than its peers or the baseline.
ENSIGN_API Report probe(const ProbeOptions& options);

}  // namespace ensign
